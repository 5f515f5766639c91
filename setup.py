from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "hmmann_ros"
manifest = ElementTree.parse("package.xml")

# Third-party builds of ROS for machines without it. They crash on top of a sourced ROS.
ROS = [
    "ros-rclpy[fastrtps]",
    "ros-diagnostic-msgs",
    "ros-geometry-msgs",
    "ros-nav-msgs",
    "ros-sensor-msgs",
    "ros-std-msgs",
    "ros-std-srvs",
]
SIM = ["mujoco>=3.1"]
REPORT = ["plotly>=5.15"]
CHECKS = ["hmmlearn", "hypothesis", "mypy", "pytest>=7,<9", "pytest-xdist", "ruff", "scikit-learn"]


def files(pattern: str) -> list[str]:
    return sorted(str(path) for path in Path().glob(pattern))


setup(
    name=NAME,
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    license=manifest.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["*.css", "*.html", "*.js", "*.xml", "py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/config", files("config/*.yaml")),
        (f"share/{NAME}/launch", files("launch/*.launch.py")),
        (f"lib/{NAME}", files("scripts/*")),
    ],
    install_requires=[
        "joblib>=1.3",
        "numba>=0.57",
        "numpy>=1.21",
        "pyyaml",
        "rich>=13",
        "rosbags>=0.11",
        "scipy>=1.8",
        "torch>=2.1",
        "typer>=0.12",
    ],
    extras_require={
        "ros": ROS,
        "sim": SIM,
        "report": REPORT,
        "dask": ["dask[distributed]"],
        "bench": [*SIM, "dynamax", "hmmlearn", "scikit-learn"],
        "dev": [*SIM, *REPORT, *CHECKS],
        "test": ["pytest"],  # how colcon chooses its test runner
    },
    entry_points={"console_scripts": [f"hmmann = {NAME}.cli.main:main"]},
)
