"""OpenGL's frames, gaps, times and events. Each quad's width, in columns of 64 pixels, tells it apart."""

import json
import re

from gl_support import PROGRAMS, XVFB, Test, fields
from harness import CONDA, main

CLOCK = PROGRAMS / "libfake_clock.so"


class CaptureTest(Test):
    def situation(self, *arguments, **options):
        return self.capture(PROGRAMS / "gl_situations", *arguments, **options)[1]

    def assert_quads(self, rows, expected):
        found = [(frame, samples / 64) for frame, samples in fields(rows, "frame", "samples.passed")]
        self.assertEqual(sorted(found), sorted(expected))
        self.assertEqual(len(self.rows("frames")), max(frame for frame, _ in expected) + 1)

    def test_a_frame_is_a_round_of_swaps(self):
        self.need_programs("xvfb-run")
        rounds = {"two": [[2, 1]] * 4, "late": [[1], [1], [2, 1], [2, 1]], "copy": [[1]] * 4}
        for way, frames in rounds.items():
            _, rows = self.capture(PROGRAMS / "gl_windows", way, launcher=XVFB)
            self.assert_quads(rows, [(frame, size) for frame, sizes in enumerate(frames) for size in sizes])

    def test_finishing_before_the_first_swap_adds_no_frame(self):
        self.assert_quads(self.situation("finishes_before_swapping"), [(0, 1), (1, 1), (2, 1)])

    def test_old_drawing_commands_are_counted(self):
        self.assertEqual(
            fields(self.situation("old_commands"), "name", "cmd.draws", "samples.passed", "status"),
            [
                ("glDrawArrays", 1, 2 * 64, 0),
                ("glMultiModeDrawArraysIBM", 1, 2 * 2 * 64, 0),
                ("glNewList", 2, (3 + 4) * 64, 0),
                ("glEvalMesh2", 1, 32 * 64, 0),
            ],
        )

    def test_a_mesh_draw_is_counted(self):
        vendors = CONDA / "share/glvnd/egl_vendor.d"
        self.need(vendors.exists(), "the current llvmpipe is not installed")
        counters = ("--counters", "cmd.draws,samples.passed,status")
        current = {"LD_LIBRARY_PATH": CONDA / "lib", "__EGL_VENDOR_LIBRARY_DIRS": vendors}
        # An older Mesa in another test would shrink the cache's index while this one has it mapped.
        current["MESA_SHADER_CACHE_DISABLE"] = "true"
        rows = self.situation("mesh_draw", options=counters, **current)
        self.assertEqual(
            fields(rows, "name", "cmd.draws", "samples.passed", "status"),
            [("glDrawMeshTasksEXT", 1, 64 * 64, 0)],
        )

    def test_an_unknown_drawing_command_is_flagged(self):
        rows = self.situation("unknown_command")
        self.assertEqual(fields(rows, "name", "status"), [("glDrawNovelties", 1), ("glDrawArrays", 0)])
        self.assertEqual(fields(self.rows("gaps"), "frame", "subject"), [(0, "glDrawNovelties")])

    def test_the_draw_of_a_thread_that_then_sleeps_is_kept(self):
        self.assert_quads(self.situation("sleeping_thread"), [(2, 5), *((frame, 1) for frame in range(5))])
        self.assertEqual(self.rows("gaps"), [])

    def test_results_that_another_thread_holds_are_given_up(self):
        rows = self.situation("busy_sleeping_thread", DRAWMETER_WAIT_LIMIT_MS=250)
        self.assertEqual(
            fields([row for row in rows if row["queue"] == "0"], "frame"), [(f,) for f in range(5)]
        )
        reason = "the results of another OpenGL context could not be read"
        self.assertEqual(fields(self.rows("gaps"), "frame", "reason"), [(2, reason)])

    def test_a_draw_in_an_exit_handler_is_captured(self):
        self.assert_quads(self.situation("three_frames", "and at exit"), [(0, 1), (1, 1), (2, 1), (3, 7)])

    def test_a_short_program_may_skip_exit_handlers(self):
        self.assert_quads(self.situation("skips_exit_handlers"), [(0, 1), (1, 2), (2, 3)])

    def test_work_that_was_waited_for_outlasts_exit(self):
        for situation in ["exits_after_a_fence", "exits_after_an_egl_fence", "exits_after_a_query"]:
            self.assertEqual(fields(self.situation(situation), "samples.passed"), [(64,)])

    def test_egl_finishes_as_gl_does(self):
        self.assert_quads(self.situation("waits_through_egl"), [(0, 1), (1, 2), (2, 3)])
        waits = [event for event in self.rows("events") if event["name"].startswith("egl")]
        self.assertEqual(
            fields(waits, "frame", "kind", "name"), [(0, "wait", "eglWaitClient"), (1, "wait", "eglWaitGL")]
        )

    def test_waiting_for_the_display_is_presenting(self):
        self.situation("waits_for_the_display", LD_PRELOAD=PROGRAMS / "libfake_gl.so")
        self.assertGreaterEqual(int(self.rows("frames")[0]["present_ns"]), 20e6)

    def test_a_thread_may_end_with_its_context_current(self):
        self.assert_quads(
            self.situation("thread_ends_with_its_context"), [(0, 1), (1, 1), (2, 1), *[(2, 5)] * 20]
        )
        self.assertEqual(self.rows("gaps"), [])

    def test_a_forked_child_leaves_the_capture_alone(self):
        self.assert_quads(self.situation("forks"), [(0, 1), (1, 1)])
        self.assertEqual([path.name for path in self.directory.iterdir()], ["c.dmc"])

    def test_a_narrow_clock_may_wrap(self):
        rows = self.situation("three_frames", LD_PRELOAD=CLOCK)
        self.assertEqual(fields(rows, "gpu.time", "status"), [(1000, 0)] * 3)
        # The wrap is worth 68.7 seconds.
        begins = [int(row["begin_ns"]) for row in rows]
        self.assertLess(max(begins) - min(begins), 60e9)

    def test_a_gpu_that_never_finishes_holds_nothing_up(self):
        rows = self.situation("three_frames", LD_PRELOAD=CLOCK, DM_TEST_STALLED=1, DRAWMETER_WAIT_LIMIT_MS=20)
        self.assertEqual(rows, [])
        self.assertEqual(fields(self.rows("gaps"), "frame"), [(0,), (1,), (2,)])

    def test_llvmpipe_charges_a_small_heavy_draw_its_time(self):
        """This asserts whom time is charged to, not how fast anything is."""
        times = [
            time
            for (time,) in fields(
                self.situation("small_heavy_draw", DRAWMETER_WAIT_LIMIT_MS=60000), "gpu.time"
            )
        ]
        sky, heavy, icon = (min(times[i::3]) for i in range(3))
        self.assertGreater(heavy, 2 * max(sky, icon))

    def test_timestamps_between_draws_perturb_panfrost(self):
        panfrost = {"LD_PRELOAD": PROGRAMS / "libfake_gl.so", "DM_TEST_RENDERER": "Mali-G52 (Panfrost)"}
        for options, status in [([], 8), (["--per", "pass"], 0), (["--counters", "cmd.draws"], 0)]:
            rows = self.situation("three_frames", options=options, **panfrost)
            self.assertEqual(fields(rows, "status"), [(status,)] * 3)

    def test_derived_counters_know_the_target(self):
        plain, with_depth = self.situation("atlas")
        self.assertEqual((float(plain["fs.overdraw"]), plain["depth.rejected_estimate"]), (0.25, "0"))
        self.assertEqual(with_depth["depth.rejected_estimate"], with_depth["fs.invocations"])
        self.assertEqual((plain["pass"], with_depth["pass"]), ("1", "2"))

    def test_each_way_to_change_the_target_begins_a_pass(self):
        rows = self.situation("changing_targets")
        self.assertEqual([int(row["pass"]) for row in rows], [1, 2, 3, 4, 4, 5, 6])
        self.assertEqual([row["pass_name"] for row in rows[-2:]], ["window"] * 2)
        self.assertEqual(
            [round(int(row["samples.passed"]) / float(row["fs.overdraw"])) for row in rows],
            [32 * 32, 32 * 64, 32 * 128, 32 * 32, 32 * 32, 64 * 64, 128 * 128],
        )

    def test_overdraw_follows_a_window_that_grows(self):
        self.need_programs("xvfb-run")
        _, rows = self.capture(PROGRAMS / "gl_windows", "grows", launcher=XVFB)
        self.assertEqual(
            [round(int(row["samples.passed"]) / float(row["fs.overdraw"])) for row in rows[::2]],
            [8 * 8, 8 * 32],
        )

    def test_a_list_may_change_the_program(self):
        shaded, _, fixed = self.situation("program_in_a_list")
        self.assertEqual((bool(shaded["shaders"]), fixed["shaders"]), (True, ""))

    def test_calls_that_hold_a_thread_up_are_events(self):
        shaders = self.situation("slow_calls")[0]["shaders"]
        vertex, fragment = shaders.split()
        events = [event for event in self.rows("events") if re.fullmatch(r"gl\w+", event["name"])]
        self.assertCountEqual(
            fields(events, "frame", "kind", "name", "shaders", "bytes"),
            [
                (0, "compile", "glCompileShader", vertex, 0),
                (0, "compile", "glCompileShader", fragment, 0),
                (0, "compile", "glLinkProgram", shaders, 0),
                (0, "upload", "glBufferData", "", 12 * 4),
                (2, "compile", "glLinkProgram", shaders, 0),
                (3, "allocate", "glTexImage2D", "", 8 * 8 * 4),
                (3, "upload", "glTexSubImage2D", "", 8 * 4 * 3),
                (4, "readback", "glReadPixels", "", 4 * 4 * 4),
                (4, "wait", "glClientWaitSync", "", 0),
            ],
        )

    def test_a_program_pipeline_has_the_shaders_of_its_stages(self):
        rows = self.situation("program_pipeline")
        events = [event for event in self.rows("events") if event["name"] == "glCreateShaderProgramv"]
        vertex, first, second = (event["shaders"] for event in events)
        self.assertNotEqual(first, second)
        self.assertEqual([row["shaders"] for row in rows], [f"{vertex} {first}", f"{vertex} {second}"])

    def test_draws_are_told_apart_by_their_geometry(self):
        self.situation("geometry")
        report = json.loads(self.drawmeter("report", "--frames", "0-", "--format", "json", "c.dmc").stdout)
        headings, *draws = next(part["rows"] for part in report["sections"] if part["id"] == "draws")
        self.assertCountEqual(
            [(draw[headings.index("work")].split()[0], draw[headings.index("count")]) for draw in draws],
            [("glDrawArrays(3)", "1"), ("glDrawArrays(3)", "1"), ("glDrawElementsInstanced(6)", "1")],
        )

    def test_es_2_has_times_but_no_error(self):
        _, rows = self.capture(PROGRAMS / "gl_program", "es", MESA_GLES_VERSION_OVERRIDE="2.0")
        frames = self.rows("frames")
        self.assertEqual(len(rows), 3)
        for row, frame in zip(rows, frames):
            self.assertGreater(int(row["gpu.time"]), 0)
            self.assertGreaterEqual(int(row["begin_ns"]), int(frame["begin_ns"]))


if __name__ == "__main__":
    main()
