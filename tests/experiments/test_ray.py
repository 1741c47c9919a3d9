"""Runs ray_checks.py in a process of its own: where the system allows, in a network with nothing but loopback."""

import shutil
import subprocess
import sys
from pathlib import Path

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def test_on_a_real_cluster():
    can_isolate = shutil.which("unshare") and subprocess.run([*ISOLATED, "true"], capture_output=True).returncode == 0
    checks = Path(__file__).with_name("ray_checks.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--noconftest", checks]
    done = subprocess.run([*(ISOLATED if can_isolate else []), *command], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
