"""OpenGL programs under `drawmeter run --gl`, ours and other people's."""

import re
from pathlib import Path

import gl_support
import mali_support as mali
import renderdoc_client as renderdoc
from gl_support import LIBRARY, SOFTWARE, XVFB
from harness import BUILD, DRAWMETER, main

PROGRAM = BUILD / "tests/gl/gl_program"
PIGLIT = Path("/usr/lib/x86_64-linux-gnu/piglit/bin")
ZINK = {**SOFTWARE, "MESA_LOADER_DRIVER_OVERRIDE": "zink"}
GLMARK = ["-s", "64x64", "-b", "build:nframes=3", "-b", "texture:nframes=3"]


class GlTest(gl_support.Test, mali.Test):
    def assert_frame(self, per, expected):
        _, rows = self.capture(PROGRAM, options=["--per", per])
        self.assertEqual([int(row["frame"]) for row in rows], [f for f in range(3) for _ in expected])
        fields = ["kind", "name", "label", "samples.passed", "status"]
        wanted = [[*row[:3], str(row[3] * 64), "0"] for row in expected]
        self.assertEqual([[row[field] for field in fields] for row in rows], wanted * 3)
        self.assertEqual(sum(int(row["cmd.render_passes"]) for row in rows), 3 * 2)
        self.assertEqual(sum(int(row["color.bytes_written_estimate"]) for row in rows), 3 * 64 * (12 + 32))
        return rows

    def test_every_granularity_adds_up(self):
        draws = [
            ("draw", "glDrawArrays", label, n) for label, n in [("scene", 1), ("scene/props", 2), ("", 4)]
        ]
        rows = self.assert_frame("draw", [("transfer", "glClear", "scene", 0), *draws])
        self.assertEqual(rows[1]["pipeline"], "quads")
        self.assertRegex(rows[1]["shaders"], "^vs=[0-9a-f]{16} fs=[0-9a-f]{16}$")
        self.assertIn("shadows", self.drawmeter("report", "c.dmc").stdout)
        self.assert_frame("pass", [("pass", "window", "scene", 3), ("pass", "shadows", "", 4)])
        labels = [("scene", "scene", 1), ("props", "scene/props", 2), ("", "", 4)]
        self.assert_frame("label", [("label", *row) for row in labels])
        self.assert_frame("frame", [("frame", "", "", 7)])

    def test_a_captured_program_still_measures_itself(self):
        output, rows = self.capture(PROGRAM, "query", "samples.passed", options=["--frames", "1"])
        self.assertEqual(output.split(), [str(7 * 64), "0"])
        self.assertEqual([row["frame"] for row in rows], ["1"] * 4)

    def test_a_shell_runs_as_if_we_were_not_there(self):
        result = self.run_program(
            "sh", "-c", "echo fine | cat", LD_PRELOAD=LIBRARY, DRAWMETER_CAPTURE="c.dmc"
        )
        self.assertEqual((result.stdout, result.stderr, list(self.directory.iterdir())), ("fine\n", "", []))

    def test_a_libepoxy_program(self):
        output, rows = self.capture(BUILD / "tests/gl/epoxy_program")
        self.assertEqual(output.split(), ["200", "1"])
        self.assertEqual([(row["name"], row["samples.passed"]) for row in rows], [("glRectf", "32")])

    def test_glmark2_gives_the_same_pictures(self):
        for program in ["glmark2", "glmark2-es2"]:
            self.need_programs(program, "xvfb-run")
            command = [program, "--validate", "-b", "build", "-b", "texture", "-b", "shading"]
            plain = self.run_program(*XVFB, *command, **SOFTWARE).stdout
            output, rows = self.capture(*command, launcher=XVFB)
            self.assertEqual(plain.count("Success"), 3)
            self.assertEqual(output, plain)
            self.assertEqual(sum(row["kind"] == "draw" for row in rows), 3)

    def test_zink_is_captured_once(self):
        self.need_programs("glmark2", "xvfb-run")
        output, rows = self.capture("glmark2", *GLMARK, launcher=XVFB, **ZINK)
        self.assertIn("zink", output)
        self.assertEqual([path.name for path in self.directory.iterdir()], ["c.dmc"])
        self.assertEqual({row["name"] for row in rows}, {"glClear", "glDrawArrays"})

    def test_glretrace_reads_each_extension(self):
        self.need_programs("apitrace", "glretrace", "glmark2", "xvfb-run")
        self.run_program(*XVFB, "apitrace", "trace", "-o", "t.trace", "glmark2", *GLMARK, **SOFTWARE)
        calls = self.run_program("apitrace", "dump", "t.trace").stdout
        counts = re.findall(r"glDrawArrays\(.*count = (\d+)", calls)
        for extension in ["GL_AMD_performance_monitor", "GL_INTEL_performance_query"]:
            command = [*XVFB, "glretrace", "--pdrawcalls", f"{extension}: ia.vertices", "t.trace"]
            lines = self.run_program(*command, LD_PRELOAD=LIBRARY, **SOFTWARE).stdout.splitlines()
            self.assertEqual([line.split()[-1] for line in lines if "glDrawArrays" in line], counts, lines)
        self.assertTrue(counts)

    def test_renderdoc_lists_our_counters(self):
        scene = ["glmark2-es2", "-s", "64x64", "-b", "texture:duration=60"]
        kept = renderdoc.capture(self, *scene, **SOFTWARE)
        ours = {"LD_PRELOAD": LIBRARY, "DRAWMETER_GL_VENDOR": "Intel", **SOFTWARE}
        self.assertEqual({draw["cmd.draws"] for draw in renderdoc.replay(self, kept, **ours)}, {1})

    def test_piglit(self):
        self.need(PIGLIT.is_dir(), "piglit is not installed; it is large")
        tests = ["amd_performance_monitor_api", "amd_performance_monitor_measure"]
        for test in [*tests, "intel_performance_query-issue_2235"]:
            command = [DRAWMETER, "run", "--gl", "-o", "c.dmc", "--", PIGLIT / test, "-auto", "-fbo"]
            result = self.run_program(*command, PIGLIT_PLATFORM="surfaceless_egl", EGL_PLATFORM="surfaceless")
            self.assertIn('PIGLIT: {"result": "pass" }', result.stdout)

    def test_mali_counters_arrive_over_panfrost_without_timers(self):
        gpu = {**mali.PANFROST, **mali.T628, "steady": 1}
        environment = self.machine(gpu)
        environment["LD_PRELOAD"] += f" {BUILD / 'tests/gl/libfake_gl.so'}"
        environment["DM_TEST_RENDERER"] = "Mali-T620 (Panfrost)"
        environment["MESA_EXTENSION_OVERRIDE"] = "-GL_EXT_disjoint_timer_query"
        active, tiler = "mali.jm.GPU_ACTIVE", "mali.jm.JS0_JOBS"
        options = ["--per", "frame", "--counters", f"{active},{tiler}"]
        output, rows = self.capture(PROGRAM, "es", "query", active, options=options, **environment)
        self.assertGreater(int(output.split()[0]), 0)
        self.assertEqual(len(rows), 3)
        # Every dump is alike, so however much of one a frame spans, two counters keep their ratio.
        ratio = mali.burst(gpu, "jm", 6) / mali.burst(gpu, "jm", 8)
        for row in rows:
            self.assertAlmostEqual(int(row[active]), int(row[tiler]) * ratio, delta=2)
            self.assertEqual(int(row["status"]), 2 | 8 | mali.SHARED)
        self.assertGreater(int(rows[0][active]), 0)


if __name__ == "__main__":
    main()
