"""drawmeter diff."""

import copy
import json
import random
import shutil

import harness
from capture_files import COUNT, EVERY_FRAME, NANOSECONDS
from report_scenes import HOSTILE, MS, draw, scene, section

SKY, TREES, HUD = draw("Sky", fragments=50_000), draw("Trees", fragments=40_000), draw("HUD")
BASE = [[SKY, TREES, HUD]] * 5


def noisy(seed, factor=1.0, count=60):
    generator = random.Random(seed)
    times = [generator.lognormvariate(0, 0.3) * generator.choice([1] * 19 + [20]) for _ in range(count)]
    return [[draw("Sky", int(MS * factor * time))] for time in times]


class Diff(harness.Test):
    def diff(self, old, new, *arguments, status=0, **options):
        paths = [
            scene(self.directory / name, frames, **options) for name, frames in (("old", old), ("new", new))
        ]
        self.result = self.drawmeter("diff", *arguments, *paths, status=status)
        return self.result.stdout

    def test_order_length_and_start_up_change_no_count(self):
        new = [[draw("Upload", 80 * MS)]] + [[HUD, TREES, SKY]] * 7
        text = self.diff(
            BASE, new, "--each", "--fail-over", "fs.invocations=0", "--fail-over", "fs.overdraw=0%"
        )
        self.assertEqual(section(text, "Counts"), [["No change in any count."]])
        self.assertNotRegex(text, "Added|Removed|Changed|FAIL")

    def test_added_removed_and_changed(self):
        text = self.diff(BASE, [[draw("Fog", fragments=20_000), draw("Trees", fragments=60_000), SKY]] * 5)
        self.assertIn(["100k", "130k", "+30.0%", "fs.invocations"], section(text, "Counts"))
        self.assertEqual(section(text, "Added")[1:], [["1", "1.00 ms", "Fog: vkCmdDrawIndexed vs=aa fs=bb"]])
        self.assertEqual([row[-1][:3] for row in section(text, "Removed")[1:]], ["HUD"])
        self.assertEqual(
            section(text, "Changed")[1:],
            [
                ["Trees: vkCmdDrawIndexed vs=aa fs=bb"],
                ["40.0k", "60.0k", "+50.0%", "fs.invocations"],
                ["40.0k", "60.0k", "+50.0%", "samples.passed"],
            ],
        )

    def test_the_limit_is_exact(self):
        new = [[SKY, TREES, draw("HUD", fragments=20_000)]] * 5
        self.diff(BASE, new, "--fail-over", "fs.invocations=10")
        text = self.diff(
            BASE, new, "--fail-over", "fs.invocations=9.99", "--fail-over", "ia.vertices=0", status=1
        )
        self.assertEqual([row[0] for row in section(text, "Limits")[1:]], ["FAIL", "ok"])
        self.diff(new, BASE, "--fail-over", "fs.invocations=0")
        text = self.diff(BASE, new, "--each", "--fail-over", "fs.invocations=99", status=1)
        self.assertIn("fs.invocations of HUD", text)
        self.diff(
            [[draw("A", fragments=0)]],
            [[draw("A", fragments=1)]],
            "--fail-over",
            "fs.invocations=500",
            status=1,
        )

    def test_one_in_a_billion_is_seen(self):
        old, new = [[draw("A", fragments=10**9)]], [[draw("A", fragments=10**9 + 1)]]
        text = self.diff(old, new, "--fail-over", "fs.invocations=0", status=1)
        self.assertEqual(section(text, "Limits")[1][:3], ["FAIL", "1000000000", "1000000001"])
        text = self.diff(old, new, "--threshold", "0")
        self.assertEqual(section(text, "Counts")[1][:2], ["1000000000", "1000000001"])

    def test_an_edited_shader_is_the_same_work(self):
        def frames(*draws):
            return [[([alu], {"name": "vkCmdDraw", "shaders": shaders}) for shaders, alu in draws]]

        old = frames(("vs=1 fs=2", 100), ("vs=3 fs=4", 200), ("vs=5 fs=6", 300), ("vs=5 fs=7", 400))
        new = frames(("vs=5 fs=7", 400), ("vs=5 fs=8", 330), ("vs=3 fs=9", 200), ("vs=a fs=b", 100))
        text = self.diff(old, new, "--fail-over", "fs.alu_ops=2", columns=[("fs.alu_ops", COUNT)], status=1)
        self.assertEqual(
            section(text, "Changed")[1:4],
            [["vkCmdDraw vs=5 fs=8"], ["its shaders were vs=5 fs=6"], ["300", "330", "+10.0%", "fs.alu_ops"]],
        )
        self.assertNotRegex(text, "Added|Removed")

    def test_ambiguous_work_is_not_guessed_at(self):
        old, new = ([[draw("A", shaders=f"fs={each}") for each in pair]] for pair in ("12", "34"))
        text = self.diff(old, new)
        self.assertEqual((len(section(text, "Added")), len(section(text, "Removed"))), (3, 3))

    def test_times_have_their_spread(self):
        old, new = ([[draw("Sky", time * MS)] for time in times] for times in ((50, 1, 2, 3), (50, 2, 3, 4)))
        self.assertIn(
            [
                "2.00 ms +/- 1.00 ms",
                "3.00 ms +/- 1.00 ms",
                "+50.0%",
                "2.00 ms",
                "3.00 ms",
                "within noise",
                "gpu.time",
            ],
            section(self.diff(old, new), "Times"),
        )

    def test_a_time_limit_withstands_noise_but_not_a_regression(self):
        for seed in range(10):
            self.diff(noisy(seed), noisy(seed + 100), "--each", "--fail-over", "gpu.time=1")
            self.diff(noisy(seed), noisy(seed + 100, 2), "--fail-over", "gpu.time=10", status=1)

    def test_a_time_limit_sees_work_that_few_frames_do(self):
        new = [[draw("Sky", MS if number % 4 else 9 * MS)] for number in range(100)]
        text = self.diff([[SKY]] * 100, new, "--fail-over", "gpu.time=20", status=1)
        self.assertIn("Sky", section(text, "Work whose time moved")[1][-1])

    def test_rotating_counters(self):
        def frames(count):
            return [[([MS, 7 * (n % 2)], {"counter_pass": n % 2})] for n in range(count)]

        options = {"columns": [("gpu.time", NANOSECONDS), ("oa.B", COUNT, 1)], "passes": "2"}
        self.assertIn("No change", self.diff(frames(4), frames(9), "--fail-over", "oa.B=0", **options))
        self.diff(frames(4), frames(1), "--fail-over", "oa.B=0", status=2, **options)
        self.assertIn("new has no value of oa.B", self.result.stderr)

    def test_two_runs_of_a_real_program(self):
        self.need(shutil.which("vkcube") and shutil.which("xvfb-run"), "vkcube or Xvfb is not installed")
        self.need_plain_build()
        for name, size in [("a", 100), ("b", 100), ("large", 200)]:
            cube = f"vkcube --c 6 --width {size} --height {size}".split()
            self.run_program("xvfb-run", "-a", harness.DRAWMETER, "run", "--shaders", "-o", name, "--", *cube)
        limit = ["diff", "--fail-over", "fs.alu_ops=0"]
        self.assertIn("No change in any count.", self.drawmeter(*limit, "a", "b").stdout)
        change = section(self.drawmeter(*limit, "a", "large", status=1).stdout, "Limits")[1][3]
        self.assertAlmostEqual(float(change.rstrip("%")), 300, delta=20)
        self.assertIn(["36", "ia.vertices"], section(self.drawmeter("report", "a").stdout, "Counters"))

    def test_flags_are_told(self):
        text = self.diff(BASE, [[SKY, draw("Trees", status=1)]], "--fail-over", "fs.invocations=5")
        self.assertIn("50.0% of its records are flagged: partial", text)
        self.assertIn("may be too low", text)
        self.assertIn("inconclusive", self.result.stderr)

    def test_text_stays_text(self):
        old, new = ([[draw(text, fragments=count) for text in HOSTILE]] for count in (1, 2))
        text = self.diff(old, new, "--each", "--fail-over", "fs.invocations=1", status=1)
        self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")
        self.assertIn('a,"b"\\nc', text)

    def test_errors(self):
        for limit in [
            "fs.invocations",
            "=5",
            "fs.invocations=",
            "fs.invocations=-1",
            "gpu.time=nan",
            "gpu.time=5x",
        ]:
            self.diff(BASE, BASE, "--fail-over", limit, status=2)
            self.assertIn("--fail-over needs", self.result.stderr)
        self.diff(BASE, BASE, "--fail-over", "fs.invocation=5", status=2)
        self.assertIn('no counter "fs.invocation"; it has fs.invocations', self.result.stderr)
        scene(self.directory / "bare", [[([MS], {})]], columns=[("gpu.time", NANOSECONDS)])
        for pair in (("old", "bare"), ("bare", "old")):
            result = self.drawmeter("diff", "--fail-over", "fs.invocations=5", *pair, status=2)
            self.assertIn("bare has no counter", result.stderr)
        self.assertIn("missing", self.drawmeter("diff", "old", "missing", status=2).stderr)
        self.assertIn("give two", self.drawmeter("diff", "old", status=2).stderr)


def built(frames=BASE, **options):
    return scene(None, frames, **options)


class Gate(harness.Test):
    def diff(self, old, new, *arguments, status=0, finished=True):
        for name, capture in (("old", old), ("new", new)):
            copy.deepcopy(capture).save(self.directory / name, finished=finished or name == "old")
        self.result = self.drawmeter("diff", *" ".join(arguments).split(), "old", "new", status=status)
        return self.result.stdout

    def assert_inconclusive(self, old, new, arguments, reason, **options):
        self.assertTrue(self.diff(old, new, arguments, **options).startswith("Verdict: inconclusive"))
        text = self.diff(old, new, arguments, "--strict", status=2, **options)
        self.assertIn(reason, text.split("\n\n")[0])
        self.assertNotRegex(text, r"\bok\b")

    def test_a_run_that_died_is_inconclusive(self):
        whole, limit = built([[SKY]] * 118), "--fail-over fs.invocations=0"
        self.assert_inconclusive(whole, built([[SKY]] * 110), limit, "its program died", finished=False)
        self.assert_inconclusive(whole, built([[SKY]] * 36), limit, "may have ended early")
        self.assert_inconclusive(whole, built([[SKY]] * 36), "", "may have ended early")
        self.diff(whole, built([[SKY]] * 110), limit, "--strict")
        self.diff(whole, built([[SKY]] * 36), limit, "--strict --frames 1-35", finished=False)
        self.diff(whole, built([[SKY, HUD]] * 36), limit, "--strict", status=1, finished=False)

    def test_a_gap_makes_only_its_counters_inconclusive(self):
        flagged = built([[SKY, TREES, draw("HUD", status=1)]] * 5)
        self.assert_inconclusive(built(), flagged, "--fail-over ia.vertices=0", "flagged partial")
        flagged.gap(EVERY_FRAME, "its shader was declined", "fs.*,samples.*")
        self.diff(built(), flagged, "--strict --fail-over ia.vertices=0")
        self.assert_inconclusive(built(), flagged, "--fail-under fs.invocations=5", "its shader was declined")
        lacking = built()
        lacking.gap(3, "it was still running")
        self.assert_inconclusive(lacking, built(), "--fail-over ia.vertices=0", "old lacks work, in frame 3")
        self.diff(lacking, built(), "--strict --frames 1-2 --fail-over ia.vertices=0")
        self.assert_inconclusive(built(), built(dropped="9"), "--fail-over ia.vertices=0", "9 records")

    def test_work_past_the_cap_is_inconclusive_piece_by_piece(self):
        # So many counters leave room for few pieces of work.
        columns = [(f"c{n}", COUNT) for n in range(4000)]
        crowded = built([[([1] * 4000, {"label": str(n)}) for n in range(600)]], columns=columns)
        self.assert_inconclusive(crowded, crowded, "--each --fail-over c0=0", "too many distinct")
        self.diff(crowded, crowded, "--strict --fail-over c0=0")

    def test_warm_up_hides_no_regression(self):
        def run(time, **options):
            times = [900, 500, time, 400, *[time] * 5]
            return built([[draw("Sky", each * MS), HUD] for each in times], **options)

        for options in ({}, {"first": 10}, {"frames_from": "submit"}):
            text = self.diff(
                run(1, **options), run(150, **options), "--each --fail-over gpu.time=10", status=1
            )
            rows = [row[:3] for row in section(text, "Limits")[1:]]
            self.assertEqual(rows, [["FAIL", "2.00 ms", "151 ms"], ["FAIL", "1.00 ms", "150 ms"]])
            self.diff(run(1, **options), run(1, **options), "--strict --each --fail-over gpu.time=0")
        self.assert_inconclusive(
            run(1), run(150), "--frames 2-6 --fail-over gpu.time=10", "too few or too uneven"
        )
        self.assert_inconclusive(run(1), run(1), "--frames 6 --fail-over gpu.time=10", "one frame")

    def test_inspected_frames_stay_out(self):
        frames = [[SKY]] * 3 + [[draw("Sky", 99 * MS, fragments=1)]] + [[SKY]] * 2
        inspected = built(frames, timing=lambda number: {"status": 8 * (number == 3)})
        text = self.diff(
            built([[SKY]] * 6), inspected, "--strict --fail-under fs.invocations=0 --fail-over gpu.time=0"
        )
        self.assertIn("No change in any count.", text)
        self.assertEqual(section(text, "Times")[2][1], "1.00 ms +/- 0 ns")

    def test_times_under_instrumentation_compare_only_with_their_like(self):
        slowed = built([[draw("Sky", 5 * MS, status=8)]] * 5)
        self.assert_inconclusive(slowed, built(), "--fail-over gpu.time=10", "Only old was slowed")
        self.diff(slowed, slowed, "--strict --fail-over gpu.time=10")

    def test_fail_under(self):
        fewer = built([[SKY, TREES]] * 5)
        self.diff(built(), fewer, "--fail-under fs.invocations=10")
        text = self.diff(built(), fewer, "--fail-under fs.invocations=9.9", status=1)
        self.assertEqual(
            section(text, "Limits")[1], ["FAIL", "100k", "90.0k", "-10.0%", "-9.9%", "fs.invocations"]
        )
        self.diff(fewer, built(), "--fail-under fs.invocations=0 --fail-under gpu.time=0")
        self.diff(built(), fewer, "--fail-under gpu.time=30", status=1)

    def test_a_new_compile_during_play_fails(self):
        def run(*compiles):
            capture = built([[SKY]] * 30)
            for frame, shaders in [(0, "fs=0"), (9, "fs=9"), *compiles]:
                capture.event(frame, "compile", "glLinkProgram", 1, 2, shaders=shaders)
            return capture

        self.diff(run(), run((0, "fs=1")), "--strict --fail-over compiles=0")
        text = self.diff(run(), run((23, "fs=2")), "--fail-over compiles=0", status=1)
        self.assertEqual(
            [(row[1], row[2], row[-1]) for row in section(text, "Limits")[1:]],
            [("1", "2", "compiles during play"), ("0", "1", "compiles of glLinkProgram fs=2, from frame 23")],
        )
        self.diff(run(), run((23, "fs=2")), "--frames 1-22 --fail-over compiles=0")
        self.diff(built(), run(), "--fail-over compiles=0", status=2)
        self.assertIn("old has no events", self.result.stderr)

    def test_compiler_statistics(self):
        def run(shader, registers, spills=0):
            capture = built(
                [[draw("Sky", shaders="vs=1 fs=2"), draw("Sea", shaders=f"vs=3 fs={shader}")]] * 3
            )
            capture.statistic("vs=1 fs=2", "fs", "VGPRs", 128, common_name="registers")
            capture.statistic(f"vs=3 fs={shader}", "fs", "VGPRs", registers, common_name="registers")
            capture.statistic(f"vs=3 fs={shader}", "fs", "Waves", 256 // registers, common_name="occupancy")
            capture.statistic(f"vs=9 fs={shader}{shader}", "fs", "Spilled", spills, common_name="spills")
            return capture

        old, new = run(4, 32), run(5, 64)
        for name in ("compiler.registers", "registers", "compiler.VGPRs"):
            text = self.diff(old, new, f"--fail-over {name}=99", status=1)
            self.assertEqual(
                [row[:3] for row in section(text, "Limits")[1:]], [["ok", "128", "128"], ["FAIL", "32", "64"]]
            )
        self.assertIn(["32", "64", "+100.0%", "registers of fs in vs=3 fs=5"], section(text, "Compiler"))
        self.diff(old, new, "--strict --fail-over compiler.registers=100 --fail-over compiler.spills=0")
        self.diff(old, new, "--fail-under compiler.occupancy=49", status=1)
        self.diff(old, run(5, 32, spills=1), "--fail-over compiler.spills=0", status=1)
        self.diff(old, built(), "--fail-over compiler.spills=0", status=2)
        self.assertIn("run --compiler", self.result.stderr)

    def test_different_clocks_are_told_and_put_times_in_doubt(self):
        def run(megahertz, throttled=0, **facts):
            capture = built(**facts)
            for frame in range(5):
                capture.sensor(frame, "sensor.gpu_clock", megahertz * 1e6)
                capture.sensor(frame, "sensor.throttled", throttled)
            return capture

        text = self.diff(run(1600), run(1200, 2), "--strict --fail-over fs.invocations=0")
        self.assertIn("different clocks: the GPU ran at 1600 MHz, then at 1200 MHz", text)
        self.assertIn("throttled in 100.0%", text)
        self.assert_inconclusive(run(1200), run(1600), "--fail-over gpu.time=10", "different clocks")
        self.assert_inconclusive(run(1600), run(1600, clocks="pinned"), "--fail-over gpu.time=10", "pinned")
        self.assertNotIn("clocks", self.diff(run(1600), run(1590), "--strict --fail-over gpu.time=0"))

    def test_runs_that_measure_different_things_are_inconclusive(self):
        other, counts = built(device="Faster GPU"), "--fail-over fs.invocations=0"
        self.assert_inconclusive(built(), other, "--fail-over gpu.time=10", "different devices")
        self.diff(built(), other, "--strict", counts)
        self.assert_inconclusive(built(), built(frames_from="submit"), counts, "present, then submit")

    def test_one_mesh_among_many_is_seen_to_grow(self):
        def run(*meshes):
            def frame(number):
                particles = draw("", count=1000 + number + len(meshes), instances=1, geometry=100 + number)
                return [particles] + [draw("", count=n, instances=i, geometry=g) for n, i, g in meshes]

            return built([frame(number) for number in range(8)])

        old = run((864, 1, 1), (864, 1, 2), (300, 1, 3), (36, 10, 4))
        text = self.diff(old, run((36, 20, 9), (300, 1, 3), (864, 1, 1), (6912, 1, 7)))
        self.assertEqual(
            section(text, "Changed")[2:],
            [
                ["10", "20", "+100.0%", "instances of one draw of 36 indices"],
                ["864", "6912", "+700.0%", "indices of one draw"],
            ],
        )
        text = self.diff(old, run((864, 1, 1), (864, 1, 2), (36, 10, 4)))
        self.assertEqual(section(text, "Changed")[2], ["1 fewer draw of 300 indices"])

    def test_small_changes_are_hidden(self):
        def run(extra):
            return built(
                [[draw(str(n), fragments=10_000 + (extra * n + f) % 7) for n in range(30)] for f in range(38)]
            )

        text = self.diff(run(1), run(2))
        self.assertEqual(
            text.splitlines()[:2], ["Verdict: ok (no limits were set)", "  No count changed by 1% or more."]
        )
        self.assertLess(len(text.splitlines()), 20)
        text = self.diff(run(1), run(2), "--threshold 0")
        self.assertIn("Changed", text)
        self.assertNotRegex(text, r"\d{3}\.\d{3}")
        self.diff(run(1), run(2), "--threshold x", status=2)

    def test_markdown_and_json(self):
        old, new = (built([[draw(text, fragments=count) for text in HOSTILE]]) for count in (10, 15))
        arguments = "--each --fail-over fs.invocations=1 --format"
        result = json.loads(self.diff(old, new, arguments, "json", status=1))
        self.assertEqual((result["verdict"], result["sections"][1]["id"]), ("fail", "limits"))
        self.assertEqual(result["sections"][1]["values"][1], [None, 70, 105, 0.5, 0.01, None])
        text = self.diff(old, new, arguments, "markdown", status=1)
        self.assertTrue(text.startswith("## Verdict: FAIL"))
        self.assertIn("| FAIL | 70 | 105 | +50.0% | 1% | fs.invocations |", text)
        self.assertNotRegex(text, r"(?<!\\)<")


if __name__ == "__main__":
    harness.main()
