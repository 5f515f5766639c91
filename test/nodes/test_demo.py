import subprocess
import sys

import pytest

pytest.importorskip("rclpy")


def test_the_demo_ends_with_a_scorecard_and_a_report_and_leaves_no_model(graph, tmp_path):
    demo = [sys.executable, "-m", "hmmann_ros", "demo", "--minutes", "2", "--seed", "1"]
    shown = subprocess.run(demo, cwd=tmp_path, capture_output=True, text=True, timeout=600)

    assert shown.returncode == 0, shown.stderr
    for words in ("True behaviour", "Surprise", "of steps right", "constant velocity"):
        assert words in shown.stdout
    assert "vis_a_x" in (tmp_path / "hmmann-demo.html").read_text()
    assert not list(tmp_path.rglob("*.npz"))
