"""Runs the built programs as a user would. CTest sets the DM_TEST_ variables."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["DM_TEST_BUILD"])
SHARED = Path(os.environ["DM_TEST_SHARED"])
CONDA = Path(os.environ.get("DM_TEST_CONDA", ""))
DRAWMETER = BUILD / "bin/drawmeter"
SAMPLE = BUILD / "samples/per_draw_counters"
LAYER = {"XDG_DATA_DIRS": f"{BUILD}/share:/usr/share", "DRAWMETER": "1"}


class Test(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def run_program(self, *command, status=0, cwd=None, timeout=300, **environment):
        result = subprocess.run(
            [str(word) for word in command],
            env={**os.environ, **{name: str(value) for name, value in environment.items()}},
            cwd=cwd or self.directory,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout[-2000:] + result.stderr[-2000:])
        return result

    def drawmeter(self, *arguments, **options):
        return self.run_program(DRAWMETER, *arguments, **options)

    def need(self, condition, reason):
        if not condition:
            print(f"skipped: {self._testMethodName}: {reason}", flush=True)
            self.skipTest(reason)

    def need_programs(self, *programs):
        for program in programs:
            self.need(shutil.which(program), f"{program} is not installed")

    def need_plain_build(self):
        self.need(not os.environ["DM_TEST_SANITIZED"], "a sanitized build cannot be used as released")


def main():
    unittest.main(verbosity=2)
