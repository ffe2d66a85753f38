"""What the tests of OpenGL capture share."""

import csv
import io

import harness
from harness import BUILD, DRAWMETER

PROGRAMS = BUILD / "tests/gl"
LIBRARY = BUILD / "lib/libdrawmeter_gl.so"
XVFB = ["xvfb-run", "-a", "-s", "-noreset -screen 0 640x480x24"]
SOFTWARE = {"LIBGL_ALWAYS_SOFTWARE": "1"}


class Test(harness.Test):
    def setUp(self):
        super().setUp()
        self.need_plain_build()

    def rows(self, kind="records"):
        exported = self.drawmeter("export", "--format", "csv", "--rows", kind, "c.dmc").stdout
        return list(csv.DictReader(io.StringIO(exported)))

    def run_captured(self, *program, options=(), launcher=(), **environment):
        command = [*launcher, DRAWMETER, "run", "--gl", "-o", "c.dmc", *options, "--", *program]
        return self.run_program(*command, **{**SOFTWARE, **environment}).stdout

    def capture(self, *program, **options):
        return self.run_captured(*program, **options), self.rows()

    def assert_unharmed(self, *program, options=(), launcher=(), **environment):
        """Returns what it prints, alone and captured alike."""
        alone = self.run_program(*launcher, *program, **SOFTWARE, **environment).stdout
        self.assertEqual(
            self.run_captured(*program, options=options, launcher=launcher, **environment), alone
        )
        return alone


def fields(rows, *names):
    return [tuple(int(row[name]) if row[name].isdigit() else row[name] for name in names) for row in rows]
