"""drawmeter diff."""

import random
import shutil

import harness
from capture_files import COUNT, NANOSECONDS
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
        text = self.diff([[draw("A", fragments=10**9)]], [[draw("A", fragments=10**9 + 1)]])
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
        self.assertIn("may be too low", self.result.stderr)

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


if __name__ == "__main__":
    harness.main()
