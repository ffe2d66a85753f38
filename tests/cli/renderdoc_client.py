"""Drives RenderDoc for a test."""

import json
import subprocess

from harness import SOURCE

CLIENT = ["/usr/bin/python3", SOURCE / "tests/stacking/renderdoc_counters.py"]


def private_screen():
    """RenderDoc listens on every interface, so it gets loopback alone where the system allows that."""
    command = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    works = subprocess.run([*command, "true"], capture_output=True, check=False).returncode == 0
    return [*(command if works else []), "xvfb-run", "-a", "-s", "-screen 0 1280x1024x24"]


def capture(test, *program, **environment):
    test.need_programs("renderdoccmd", "xvfb-run", program[0])
    path = test.directory / "kept.rdc"
    test.run_program(*private_screen(), *CLIENT, "capture", path, *program, **environment)
    return path


def replay(test, path, **environment):
    """Each draw's counters, by name."""
    return json.loads(test.run_program(*private_screen(), *CLIENT, "replay", path, **environment).stdout)
