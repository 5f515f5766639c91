import subprocess
import sys

PARENT = """
import time
from hmmann_ros.online.helper import HelperProcess

HelperProcess().submit(exec, "import time; print('busy', flush=True); time.sleep(120)")
time.sleep(120)
"""


def test_a_busy_helper_ends_when_its_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"busy\n"
        parent.kill()
        # The helper shares this pipe, so it closes only when both have ended.
        assert parent.communicate(timeout=60)[0] == b""
