from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "hmmann_ros"
SOURCE = Path(__file__).resolve().parent  # colcon may run a link to this file
manifest = ElementTree.parse(SOURCE / "package.xml")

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
    # pyarrow 26 does not import beside a ROS's numpy 1, and does not tell pip so.
    install_requires=(SOURCE / "requirements.txt").read_text().split(),
    extras_require={
        "ros": ROS,
        "sim": SIM,
        "dask": ["dask[distributed]"],
        "bench": [*SIM, "dynamax", "hmmlearn", "scikit-learn", "stumpy"],
        "dev": [*SIM, *CHECKS],
        "test": ["pytest"],  # how colcon chooses its test runner
    },
    entry_points={"console_scripts": [f"hmmann = {NAME}.cli.main:main"]},
)
