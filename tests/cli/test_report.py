"""drawmeter report, as text."""

import harness
from capture_files import COUNT, NANOSECONDS, RATIO, STORED, Capture
from report_scenes import HOSTILE, MS, Reporting, draw, scene, section

GAME = [
    draw("Shadows", 2 * MS, fragments=30_000, pass_name="shadow", pipeline="depth", shaders="vs=cc"),
    draw("Scene/Trees", 3 * MS, fragments=5_000, render_pass=2, pipeline="lit"),
    draw("Scene/Trees", 1 * MS, fragments=7_000, render_pass=2, pipeline="lit"),
    draw("Scene/Rocks", 4 * MS - 1000, fragments=9_000, render_pass=2, pipeline="lit"),
]


class Text(Reporting):
    def test_rankings_add_up(self):
        text = self.report([GAME] * 5)
        self.assertEqual(
            section(text, "Costliest passes"),
            [
                ["share", "gpu.time", "count", "fs.invocations", "vs.invocations", "pass"],
                ["80.0%", "8.00 ms", "3", "21.0k", "300", "main"],
                ["20.0%", "2.00 ms", "1", "30.0k", "100", "shadow"],
            ],
        )
        labels = [(row[0], row[-1]) for row in section(text, "Costliest labels")[1:]]
        self.assertEqual(
            labels,
            [("80.0%", "Scene"), ("40.0%", "Scene/Trees"), ("40.0%", "Scene/Rocks"), ("20.0%", "Shadows")],
        )
        self.assertEqual(section(text, "Costliest pipelines")[1][-1], '"lit" vs=aa fs=bb')
        self.assertEqual(section(text, "Costliest draws")[1][:3], ["40.0%", "4.00 ms", "2"])
        self.assertEqual([row[2] for row in section(text, "A typical frame")[2:]], ["3", "1", "0", "2"])
        self.assertIn(["51.0k", "fs.invocations"], section(text, "Counters"))
        self.assertIn("None:", section(text, "Findings")[0][0])
        self.assertEqual(len(section(self.report([GAME], "--top", "1"), "Costliest labels")), 2)

    def test_percentiles(self):
        text = self.report(
            [GAME] * 100, "--frames", "0-", timing=lambda n: {"duration": (n * 37 % 100 + 1) * MS}
        )
        self.assertIn(
            ["50.5 ms", "50.0 ms", "90.0 ms", "99.0 ms", "100 ms", "frame"], section(text, "Frame time")
        )
        self.assertIn("The slowest frame: frame 27", text)

    def test_frames_are_listed_as_for_every_other_command(self):
        frames = [[draw(f"Frame {number}", MS)] for number in range(20)]
        text = self.report(frames, "--frames", "5,10-12")
        self.assertIn("4 frames (5-12)", text)
        labels = [(row[0], row[-1]) for row in section(text, "Costliest labels")[1:]]
        self.assertEqual(labels, [("25.0%", f"Frame {number}") for number in (5, 10, 11, 12)])

    def test_which_side_limits(self):
        for verdict, gpu, present, wait in [
            ("GPU-bound", 19, 0, 15),
            ("CPU-bound", 5, 1, 0),
            ("Mostly GPU-bound", 12, 0, 12),
            ("Mostly CPU-bound", 6, 0, 6),
            ("Limited by presentation", 4, 16, 0),
            ("The GPU was not timed", 0, 0, 0),
        ]:
            times = {"duration": 20 * MS, "gpu": gpu * MS, "present": present * MS, "wait": wait * MS}
            text = self.report([GAME] * 3, timing=lambda _, times=times: times)
            self.assertRegex(section(text, "Frame time")[0][0], "^" + verdict)

    def test_the_verdict_follows_the_cpu_time_of_the_frames_thread(self):
        for verdict, times in [
            ("CPU-bound: the GPU works for 30% of the time, and the CPU for 100%", {"cpu": 20 * MS}),
            (
                "CPU-bound: the GPU works for 30% of the time, and the CPU for 90%",
                {"cpu": 11 * MS, "queued": 7 * MS},
            ),
            ("Limited by sleeping, as with a frame limiter", {"cpu": 3 * MS}),
            ("Limited by sleeping", {"cpu": 11 * MS}),
            ("Limited by waiting", {"cpu": MS, "submit": 19 * MS}),
            ("Limited by presentation", {"cpu": 20 * MS, "present": 17 * MS}),
        ]:
            times = {"duration": 20 * MS, "gpu": 6 * MS, "thread": 7, **times}
            text = self.report([GAME] * 3, timing=lambda _, times=times: times)
            self.assertIn(verdict, section(text, "Summary")[0][0])
            self.assertNotIn("has no events", text)
        self.assertIn("has no events or threads, so it cannot tell", self.report([GAME] * 3, version=1))

    def test_the_summary_comes_first_and_leads_to_evidence(self):
        slow = {50: 40, 150: 60}
        capture = scene(None, [GAME] * 201, timing=lambda n: {"duration": slow.get(n, 10) * MS})
        sections = self.sections_of(capture)
        self.assertEqual(list(sections)[:2], ["heading", "summary"])
        lines, links = sections["summary"]["lines"], sections["summary"]["line_links"]
        self.assertRegex(lines[0], "^GPU-bound")
        self.assertEqual(lines[1], f"{200 / 2.08:.1f} frames a second, with 1% lows of 20.0.")
        self.assertIn("2 stutters cost 80.0 ms: 2 from the program's own time (worst in frame 150)", lines[2])
        self.assertEqual(len(lines), 7)
        self.assertIn("Frame 150 took 60.0 ms instead of 10.0 ms", lines[4])
        self.assertIn("40.0% of the GPU's time goes to Scene/Trees", lines[5])
        self.assertEqual(links[4:6], [{"frame": 150}, sections["draws"]["links"][1]])
        self.assertEqual(sections["draws"]["values"][1][1:3], [4 * MS, 2])

    def test_a_stutter_hides_its_draw_from_the_summary_only_if_it_is_otherwise_cheap(self):
        def summary(usual):
            frames = [[draw("Sand", 901 * MS if n == 50 else usual), draw("Sky", MS)] for n in range(101)]
            return "\n".join(self.sections_of(scene(None, frames))["summary"]["lines"])

        self.assertIn("90.9% of the GPU's time goes to Sand", summary(MS))
        self.assertIn(f"and {99 / 199:.1%} without its longest execution", summary(MS))
        self.assertNotIn("Sand", summary(MS // 100))

    def test_a_late_outlier_is_no_first_use(self):
        frames = [[draw("Late", (900 if n == 90 else 1) * MS)] for n in range(100)]
        text = self.report(frames)
        self.assertIn("One execution, 90:0, outweighs all the others of its row.", text)
        self.assertNotIn("first use", text)
        frames = [GAME] * 90 + [
            [*GAME, draw("New", (900 if n == 0 else 1) * MS, shaders="vs=dd")] for n in range(9)
        ]
        self.assertIn(
            "90:4, outweighs all the others of its row, as when a driver compiles", self.report(frames)
        )

    def test_advice_needs_a_cause_that_can_explain_the_time(self):
        soup = {"primitives": 1000, "runs": 3000}
        mesh = draw("Mesh", MS, primitives=6000, runs=4000, fragments=90_000)
        for frame, is_found in [
            ([draw("Soup", **soup)], True),
            ([draw("Soup", fragments=250_000, **soup)], False),
            ([draw("Soup", MS, **soup), mesh], True),
            # The mesh shows that 3,000 runs of this vertex shader take under 1 ms.
            ([draw("Soup", 20 * MS, **soup), mesh], False),
            ([draw("Soup", fragments=0, **soup)], False),
            ([draw("Soup", 1000, **soup), draw("Sky")], False),
        ]:
            self.assertEqual("Finding: poor vertex reuse" in self.report([frame] * 3), is_found, frame)

    def test_blocks_of_version_1_are_not_overdraw(self):
        text = self.report([[draw("Fine", primitives=50_000, fragments=800_000, passed=100_000)]], version=1)
        self.assertNotIn("Finding: overdraw", text)
        self.assertEqual(section(text, "Finding: tiny")[4][2:5], ["100k", "50.0k", "2"])

    def test_fragments_per_primitive_leave_mesh_draws_out(self):
        columns = [("clip.primitives_out", COUNT), ("fs.invocations", COUNT), ("fs.per_primitive", RATIO)]
        frame = [([10, 900, 20.0], {}), ([30, 900, 4.0], {}), ([0, 9000, float("nan")], {"status": 1})]
        self.assertIn(["8", "fs.per_primitive"], section(self.report([frame], columns=columns), "Counters"))

    def test_markdown_keeps_text_as_text(self):
        labels = ["a|b", "<img src=x>", "[x](http://y)", "*b* _i_ `c`", "@you #1 &amp; $x$ :smile:"]
        text = self.report([[draw(label) for label in labels]], "--format", "markdown", program="# a\nb")
        self.assertEqual(text.splitlines()[0], r"## \# a\\nb")
        for shown in [
            r"a\|b",
            r"\<img src=x\>",
            r"\[x\](http\://y)",
            r"\*b\* \_i\_ \`c\`",
            r"\@you \#1 \&amp; \$x\$ \:smile:",
        ]:
            self.assertIn(f"| 20.0% | 1.00 ms | 1 | 10.0k | 100 | {shown} |\n", text)
        self.assertIn("| value | counter |\n| ---: | --- |\n", text)

    def test_start_up_is_left_out_unless_asked_for(self):
        frames = [[draw("Loading", 900 * MS)]] * 3 + [GAME] * 47
        text = self.report(frames)
        self.assertIn("the first 3 frames, 2.70 s", text)
        self.assertIn("47 frames (3-49)", text)
        self.assertNotIn("Loading", text)
        text = self.report(frames, "--frames", "0-")
        self.assertIn("Loading", text)
        self.assertIn(f"3 frames took over 3 times the median, and {2703 / (2703 + 47 * 10.999):.1%}", text)
        self.assertIn("Loading", self.report(frames, frames_from="submit"))
        self.assertIn("Loading", self.report(frames, first=100))
        self.assertIn("Loading", self.report([frames[0], [], [], []]))

    def test_submits_give_totals_and_a_first_use_stands_out(self):
        frames = [[draw("Multiply", 500 * MS)]] + [[draw("Multiply", 2 * MS)]] * 10
        rows = section(
            self.report(frames, frames_from="submit"), "Costliest labels, with what they enclose, in all"
        )
        self.assertEqual(rows[2][:5], ["100.0%", "520 ms", "11", "500 ms", "2.00 ms"])

    def test_findings_give_their_evidence(self):
        frame = [
            *[draw("Smoke", fragments=125_000)] * 4,
            *[draw("Sky", fragments=200_000, render_pass=number, pass_name="post") for number in (2, 3)],
            draw("Hair", primitives=1000, fragments=2000, render_pass=4, pass_name="rest"),
            draw("Soup", primitives=1000, runs=3000, render_pass=4, pass_name="rest"),
            draw("Props", 2 * MS, fragments=0, render_pass=4, pass_name="rest"),
            draw("Props", render_pass=4, pass_name="rest"),
            draw("Cut", fragments=0, status=1, render_pass=4, pass_name="rest"),
            draw("Compute", primitives=0, fragments=0, kind=1, render_pass=0, pass_name=""),
        ]
        text = self.report([frame] * 4)
        for title, figures, name in [
            ("overdraw", ["4.00 ms", "4", "500k", "100k", "5"], "main"),
            ("tiny triangles", ["1.00 ms", "1", "2.00k", "1.00k", "2"], "Hair"),
            ("poor vertex reuse", ["1.00 ms", "1", "3.00k", "3.00k", "1"], "Soup"),
            ("draws that put nothing", ["2.00 ms", "1", "100", "100"], "Props"),
        ]:
            (row,) = section(text, "Finding: " + title)[4:]
            self.assertEqual((row[:-1], row[-1].split(":")[0]), (figures, name))
        self.assertIn("3 of 36 records are flagged: partial", text)
        self.assertIn(["Cut [partial]"], [row[-1:] for row in section(text, "Costliest labels")])

    def test_ratios_are_not_summed(self):
        columns = [
            ("gpu.time", NANOSECONDS),
            ("ia.vertices", COUNT),
            ("vs.invocations", COUNT),
            ("vs.reuse", RATIO),
        ]
        text = self.report([[([MS, 600, 100, 6.0], {}), ([MS, 300, 300, 1.0], {})]], columns=columns)
        self.assertIn(["2.25", "vs.reuse"], section(text, "Counters"))

    def test_a_rotating_counter_counts_in_its_own_frames(self):
        columns = [("gpu.time", NANOSECONDS), ("oa.A", COUNT, 0), ("oa.B", COUNT, 1)]
        frames = [[([MS, *((70, 999), (999, 40))[n % 2]], {"counter_pass": n % 2})] * 2 for n in range(6)]
        text = self.report(frames, columns=columns, passes="2")
        self.assertEqual(section(text, "Counters")[2:], [["140", "oa.A"], ["80", "oa.B"]])
        self.assertIn("rotate through 2 passes", text)

    def test_any_granularity_and_columns(self):
        frame = [
            ([n], {"kind": 5, "name": name, "pass_name": name, "render_pass": n})
            for n, name in enumerate("ABC", 1)
        ]
        text = self.report([frame], columns=[("fs.invocations", COUNT)], per="pass")
        self.assertEqual(section(text, "Costliest passes")[2], ["50.0%", "1", "3", "C"])
        self.assertNotIn("Costliest draws", text)
        self.assertIn(
            "2 records", self.report([[([MS], {"kind": 7})]] * 2, columns=[("gpu.time", NANOSECONDS)])
        )
        self.assertIn("frame", self.drawmeter("report", STORED).stdout)

    def test_shaders_stages_and_hot_spots(self):
        names = "vs.alu_ops fs.alu_ops fs.texture_ops fs.counted_invocations"
        names += " cs.buffer_bytes_read cs.buffer_bytes_written"
        frame = [
            ([100, 400, 0, 10, 0, 0], {"label": "Math", "shaders": "vs=11 fs=22"}),
            ([100, 40, 10, 10, 0, 0], {"label": "Blur", "shaders": "vs=11 fs=33"}),
            ([0, 0, 0, 0, 150, 50], {"label": "Copy", "shaders": "cs=44", "kind": 1}),
        ]
        capture = scene(None, [frame], columns=[(name, COUNT) for name in names.split()])
        for function, line, alu in [("main", 9, 50), ("noise", 3, 200), ("noise", 4, 50), ("noise", 3, 100)]:
            capture.hot_spot("fs=22", function, "a.frag", line, alu, 0, 0)
        capture.hot_spot("cs=44", "main", "", 0, 0, 0, 200)
        text = self.drawmeter("report", capture.save(self.directory / "a.dmc")).stdout

        shaders = {row[-1].split()[0]: row for row in section(text, "Shaders by")[2:]}
        self.assertEqual(shaders["fs=22"][:-1], ["40.0%", "400", "0", "0 B", "ALU", "0", "0", "40"])
        self.assertEqual(
            [shaders[name][4] for name in ("vs=11", "fs=33", "cs=44")], ["ALU", "texture", "buffer"]
        )
        self.assertEqual(shaders["vs=11"][1], "200")
        stages = section(text, "Shader work by stage")
        self.assertEqual([row[5:8] for row in stages[:2]], [["vs", "fs", "cs"], ["20.0%", "80.0%", "0.0%"]])
        self.assertEqual(
            [(row[0], row[-1]) for row in section(text, "Hot spots in fs=22")[1:]],
            [
                ("87.5%", "noise"),
                ("75.0%", "a.frag:3"),
                ("12.5%", "a.frag:4"),
                ("12.5%", "main"),
                ("12.5%", "a.frag:9"),
            ],
        )
        self.assertIn("no line information", section(text, "Hot spots in cs=44")[0][0])

    def test_text_stays_text(self):
        frame = [draw(text, pipeline=text, pass_name=text, name=text, shaders=text) for text in HOSTILE]
        text = self.report([frame], program=HOSTILE[3], device=HOSTILE[0])
        self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
        for shown in ['a,"b"\\nc', "\\x1b[2J", "=1+1 %s%n", "影 ünï", HOSTILE[1]]:
            self.assertIn(shown, text)

    def test_a_cut_file_gives_its_whole_frames(self):
        capture = scene(None, [GAME] * 4)
        capture.record(*GAME[0][0], frame=4, **GAME[0][1])
        capture.bytes += b"\4\0\0\0\xff"
        result = self.drawmeter("report", capture.save(self.directory / "a.dmc", finished=False))
        self.assertIn("warning", result.stderr)
        self.assertIn(["51.0k", "fs.invocations"], section(result.stdout, "Counters"))

    def test_every_format_says_that_the_end_is_missing(self):
        path = self.directory / "a.dmc"
        self.assertNotIn("missing", self.report([GAME] * 4))
        for tail, state in [(b"", "unfinished"), (b"\xff" * 64, "damaged")]:
            capture = scene(None, [GAME] * 4)
            capture.bytes += tail
            capture.save(path, finished=False)
            self.assertIn(f"The capture is {state}", self.drawmeter("show", path, "1:0").stdout)
            for form in ("text", "markdown", "json"):
                text = self.drawmeter("report", "--format", form, path).stdout
                self.assertEqual(text.count(f"The capture is {state}"), 2)
                self.assertIn("Whatever follows frame 3", text)

    def test_too_many_labels_keep_the_totals(self):
        columns = [(f"c.{i}", COUNT) for i in range(1000)]
        frame = [([1] * 1000, {"label": f"L{i}", "name": f"N{i}"}) for i in range(3000)]
        result = self.drawmeter("report", self.capture([frame], columns=columns))
        self.assertIn("too many distinct", result.stderr)
        self.assertIn("too many distinct", result.stdout)
        self.assertIn("(everything else)", result.stdout)
        self.assertIn(["3.00k", "c.999"], section(result.stdout, "Counters"))

    def test_errors(self):
        good = self.capture([GAME])
        before = good.read_bytes()
        (self.directory / "notes").write_text("This is not a capture at all.")
        for arguments, message in [
            (["missing"], "missing"),
            (["notes"], "notes"),
            ([Capture(("gpu.time", NANOSECONDS)).save(self.directory / "empty")], "no GPU work"),
            (["--frames", "7-9", good], "in those frames"),
            (["--frames", "9-7", good], "--frames needs"),
            (["--format", "xml", good], "--format needs"),
            (["--format", "json", "--html", "a.html", good], "not both"),
            (["--top", "0", good], "--top needs"),
            (["--html", "no/page.html", good], "cannot write no/page.html"),
            (["--html", "/dev/full", good], "No space left"),
            (["--html", good, good], "is a capture"),
            ([], "give one capture"),
        ]:
            self.assertIn(message, self.drawmeter("report", *arguments, status=2).stderr)
        self.assertEqual(good.read_bytes(), before)


if __name__ == "__main__":
    harness.main()
