"""The header, its guide and the samples, used from an installation that has been moved."""

import re
import shutil

from harness import BUILD, SOURCE, Test, main

COVERED = {"sky": 512 * 512, "terrain": 512 * 256, "icon": 64 * 64}


class EngineKitTest(Test):
    def setUp(self):
        super().setUp()
        self.need_plain_build()
        self.run_program("cmake", "--install", BUILD, "--prefix", self.directory / "first")
        self.prefix = (self.directory / "first").rename(self.directory / "moved")
        self.samples = shutil.copytree(self.prefix / "share/drawmeter/samples", self.directory / "copy")
        self.found = {"PKG_CONFIG_PATH": self.prefix / "share/pkgconfig"}
        self.layer = {"XDG_DATA_DIRS": f"{self.prefix}/share:/usr/share", "DRAWMETER": 1}

    def test_the_guide_compiles_as_c_and_as_cpp(self):
        blocks = re.findall(r"```c\n(.*?)```", (SOURCE / "docs/guides/scopes.md").read_text(), re.DOTALL)
        self.assertEqual(len(blocks), 3)
        (self.directory / "guide.c").write_text("".join(blocks))
        flags = self.run_program("pkg-config", "--cflags", "drawmeter", **self.found).stdout.split()
        flags += ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror", "-c", "guide.c"]
        self.run_program("cc", "-std=c11", *flags)
        self.run_program("c++", "-std=c++17", "-x", "c++", *flags)

    def test_each_sample_builds_with_the_line_at_its_top(self):
        for name in ["per_draw_counters.c", "render_loop.c", "gl_counters.c"]:
            line = re.search(r"^ \* (cc [^&\n]*)", (self.samples / name).read_text(), re.MULTILINE)[1]
            self.run_program("sh", "-c", line, cwd=self.samples, **self.found)
        output = self.run_program(
            self.prefix / "bin/drawmeter", "run", "--gl", "--", self.samples / "a.out"
        ).stdout
        passed = {name: int(count) for name, count in re.findall(r"(\w+) .*samples.passed=(\d+)", output)}
        self.assertEqual(passed, COVERED)

    def test_the_render_loop_counts_its_scene_with_validation_silent(self):
        self.need_programs("xvfb-run")
        self.run_program("cmake", "-S", self.samples, "-B", "built", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.run_program("cmake", "--build", "built")
        command = ["xvfb-run", "-a", "built/render_loop"]
        validation = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}
        result = self.run_program(*command, **self.layer, **validation)
        self.assertNotIn("Validation", result.stdout + result.stderr)
        rows = [line.split() for line in result.stdout.partition("frame-119")[2].splitlines()[1:] if line]
        world = COVERED["sky"] + 2 * COVERED["terrain"]
        self.assertEqual(
            [(name, int(draws), int(passed)) for name, _, draws, passed in rows],
            [
                ("frame", 4, world + COVERED["icon"]),
                ("world", 3, world),
                ("sky", 1, COVERED["sky"]),
                ("terrain", 1, COVERED["terrain"]),
                ("water", 1, COVERED["terrain"]),
                ("interface", 1, COVERED["icon"]),
            ],
        )
        self.assertIn("has no counters", self.run_program(*command).stdout)


if __name__ == "__main__":
    main()
