"""The report follows each draw across frames, and says what the capture lacks."""

import harness
from capture_files import COUNT, EVERY_FRAME, FOOTPRINT, NANOSECONDS, PICTURE, SPIRV
from report_scenes import MS, Reporting, draw, scene, section

PARTIAL, INSPECTED = 1, 8


def mesh(time, count, geometry, instances=1, **fields):
    return draw("", time, count=count, geometry=geometry, instances=instances, **fields)


class Draws(Reporting):
    def rows(self, frames, **options):
        """Each row's time, records and command."""
        rows = section(self.report(frames, "--frames", "0-", **options), "Costliest draws")[1:]
        return [(row[1], row[2], row[-1].split(" vs=")[0].removeprefix("vkCmdDrawIndexed")) for row in rows]

    def test_a_draw_is_known_by_its_arguments_wherever_it_stands(self):
        draws = [mesh(4 * MS, 864, 1), mesh(3 * MS, 864, 2), mesh(2 * MS, 36, 3)]
        frames = [draws[n % 3 :] + draws[: n % 3] for n in range(9)]
        self.assertEqual(
            self.rows(frames),
            [("4.00 ms", "1", "(864)"), ("3.00 ms", "1", "(864)"), ("2.00 ms", "1", "(36)")],
        )

    def test_instances_tell_draws_apart_only_within_a_frame(self):
        frames = [[mesh(3 * MS, 6, 1, n + 1), mesh(2 * MS, 3, 2, 50), mesh(MS, 3, 2, 9)] for n in range(8)]
        self.assertEqual(
            self.rows(frames),
            [("3.00 ms", "1", "(6)"), ("2.00 ms", "1", "(3 x 50)"), ("1.00 ms", "1", "(3 x 9)")],
        )

    def test_streamed_geometry_falls_back_to_its_count_and_then_to_its_shaders(self):
        frames = [
            [
                mesh(5 * MS, 864, 1),
                mesh(4 * MS, 60, 100 + n % 3),
                mesh(3 * MS, 90, 200 + n),
                mesh(MS, 1000 + n, 300 + n),
                mesh(MS, 2000 + n, 400 + n),
            ]
            for n in range(30)
        ]
        self.assertEqual(
            self.rows(frames),
            [
                ("5.00 ms", "1", "(864)"),
                ("4.00 ms", "1", "(60)"),
                ("3.00 ms", "1", "(90)"),
                ("2.00 ms", "2", ""),
            ],
        )

    def test_a_draw_that_comes_after_much_streaming_is_still_followed(self):
        capture = scene(None, [], columns=[("gpu.time", NANOSECONDS)])
        for frame in range(60):
            for n in range(2000):
                capture.record(1, frame=frame, name="Stream", count=3, geometry=frame * 2000 + n + 1)
            if frame >= 40:
                capture.record(135 * MS, frame=frame, name="Late", count=12, geometry=1)
            capture.frame(frame, frame * MS, (frame + 1) * MS)
        rows = section(self.text_of(capture, "--frames", "0-"), "Costliest draws")[1:]
        self.assertEqual([row[-1] for row in rows], ["Late(12)", "Stream(3)"])

    def test_a_row_has_its_costs_its_trend_and_its_place(self):
        times = [1, 1, 2, 2, 4, 4, 0, 0, 8, 8]
        frames = [[mesh(MS, 3, 1), *[mesh(time * MS, 6, 2)] * (time > 0)] for time in times]
        text = self.report(frames, "--frames", "0-", timing=lambda n: {"duration": (20 + n) * MS})
        self.assertEqual(section(text, "Costliest draws")[1][5:9], ["375 ns", "37.5 us", "▁▁▂▂▄▄··██", "4:1"])

    def test_a_cut_ranking_says_how_much_it_covers(self):
        text = self.report([[mesh(n * MS, 3, n) for n in (1, 2, 3, 4)]], "--top", "2")
        self.assertIn("commands, per frame (2 of 4, with 70.0% of the GPU's time)", text)


class Inspection(Reporting):
    def inspected(self, **facts):
        frames = [[mesh((500 if n == 7 else 1) * MS, 3, 1), mesh(2 * MS, 6, 2)] for n in range(21)]
        return scene(None, frames, timing=lambda n: {"status": INSPECTED * (n == 7)}, **facts)

    def test_inspected_frames_give_the_place_and_the_others_the_time(self):
        text = self.text_of(self.inspected(inspect="7"))
        rows = section(text, "Costliest draws")[1:]
        self.assertEqual([(row[1], row[-2]) for row in rows], [("2.00 ms", "7:1"), ("1.00 ms", "7:0")])
        self.assertIn(["4.00 ms"] * 5 + ["frame"], section(text, "Frame time"))
        self.assertIn("19 frames (1-20)", text)
        self.assertIn("No stutters", text)

    def test_frames_that_wait_for_an_inspected_one_do_not_count_as_slow(self):
        def timing(number):
            return {"status": INSPECTED * (number == 7), "duration": (900 if number == 9 else 10) * MS}

        text = self.text_of(scene(None, [[mesh(9 * MS, 3, 1)]] * 101, timing=timing))
        self.assertIn(["10.0 ms"] * 5 + ["frame"], section(text, "Frame time"))
        self.assertIn("GPU-bound: the GPU works for 90%", text)
        self.assertIn("100.0 frames a second, with 1% lows of 100.0", text)
        self.assertIn("99 frames (1-100)", text)
        self.assertNotIn("slowest frame", text)
        self.assertRegex(self.drawmeter("diff", "a.dmc", "a.dmc").stdout, r"10.0 ms \+/- 0 ns .* frame time")

    def test_an_inspected_frame_alone_gives_no_verdict(self):
        text = self.text_of(self.inspected(), "--frames", "7")
        self.assertIn("limits the frame rate is not known", section(text, "Summary")[0][0])
        self.assertIn("those of inspection", text)

    def test_what_was_left_out_or_never_reached_is_named(self):
        capture = self.inspected(inspect="7,9,300-302")
        capture.blob(PICTURE, b"", 7, 1, note="the image is transient")
        capture.blob(PICTURE, [0], 7, 0, box=(0, 0, 2, 2), scale=2, note="scaled down")
        for position in (0, 1):
            capture.blob(FOOTPRINT, b"", 7, position, note="its shader was declined")
        capture.blob(FOOTPRINT, b"", 7, 0)
        capture.blob(SPIRV, b"code", 7)
        self.assertEqual(
            section(self.text_of(capture), "Inspected frames")[1:],
            [
                ["Frame 9 was asked for, but not inspected."],
                ["The capture never reached frames 300-302: it ends in frame 20."],
                ["count", "first", "of", "note"],
                ["1", "7:1", "pictures", "left out: the image is transient"],
                ["1", "7:0", "pictures", "scaled down"],
                ["2", "7:0", "footprints", "left out: its shader was declined"],
            ],
        )


class Missing(Reporting):
    def lacking(self, numbers):
        frames = [[draw("Sky")] + [draw("Trees", 9 * MS)] * (n not in numbers) for n in range(11)]
        capture = scene(None, frames, timing=lambda n: {"duration": 11 * MS, "cpu": MS})
        for number in numbers:
            capture.gap(number, "it was recorded before capture began", count=2)
        return self.text_of(capture)

    def test_frames_that_lack_work_stay_out_of_every_figure(self):
        text = self.lacking([3, 4])
        self.assertEqual(
            section(text, "What is missing")[::2],
            [
                ["Left out of every figure, for lack of some of the work: 2 frames."],
                ["4", "frames 3-4", "every counter: it was recorded before capture began"],
            ],
        )
        self.assertIn(["10.0 ms", "gpu.time"], section(text, "Counters"))
        self.assertRegex(section(text, "Summary")[0][0], "^GPU-bound")
        self.assertIn(['Not everything was measured: see "What is missing".'], section(text, "Summary"))

    def test_no_conclusion_is_drawn_when_most_frames_lack_work(self):
        text = self.lacking(range(11))
        self.assertRegex(section(text, "Summary")[0][0], "^Work is missing, so .* not known")
        self.assertRegex(section(text, "Findings")[0][0], "^Not known")
        self.assertIn(["1.00 ms", "gpu.time [incomplete]"], section(text, "Counters"))

    def test_a_gap_in_some_counters_spares_the_others(self):
        frame = [draw("Mesh", status=PARTIAL, fragments=400_000)]
        capture = scene(None, [frame] * 3, timing=lambda _: {"duration": MS})
        capture.gap(
            EVERY_FRAME, "Vulkan counts no clipping for mesh draws", "clip.*", "vkCmdDrawMeshTasksEXT"
        )
        text = self.text_of(capture)
        self.assertIn("clip.* of vkCmdDrawMeshTasksEXT: Vulkan counts no", text)
        self.assertIn("Finding: overdraw", text)
        self.assertIn("GPU-bound", text)
        self.assertNotIn("[partial]", text)
        self.assertEqual(text.count("[incomplete]"), 1)
        self.assertIn("clip.primitives_out [incomplete]", text)

    def test_a_capture_with_only_gaps_gives_the_reason(self):
        capture = scene(None, [])
        capture.gap(EVERY_FRAME, "the device was lost")
        result = self.drawmeter("report", capture.save(self.directory / "a.dmc"), status=2)
        self.assertIn("holds no GPU work: the device was lost", result.stderr)

    def test_the_ranking_of_shaders_says_what_it_leaves_out(self):
        frame = [
            ([MS, 500], {"shaders": "vs=11 fs=22"}),
            ([16 * MS, 0], {"shaders": "vs=33 fs=44", "status": PARTIAL}),
            ([3 * MS, 0], {"kind": 3, "name": "vkCmdCopyBuffer"}),
        ]
        capture = scene(None, [frame], columns=[("gpu.time", NANOSECONDS), ("fs.alu_ops", COUNT)])
        capture.gap(EVERY_FRAME, "its layout has no room", "*.alu_ops", "vs=33 fs=44")
        text = self.text_of(capture)
        self.assertRegex(
            section(text, "Shaders by")[0][0], "^It covers 5.0% of the GPU's time. Shares are of"
        )
        self.assertEqual(
            section(text, "Shaders that were not counted")[1:],
            [["80.0%", "vs=33 fs=44: its layout has no room"]],
        )


if __name__ == "__main__":
    harness.main()
