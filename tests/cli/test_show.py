"""What the command makes of inspected frames: show, export --rows inspected and export --format png."""

import json
import random
import struct

from capture_files import COUNT, EVERY_FRAME, FOOTPRINT, GLSL, NANOSECONDS, PICTURE, SPIRV, STORED, Capture
from harness import Test, main
from png_files import read_png
from report_scenes import HOSTILE, section

PERTURBED = 8
FS = "fs=0123456789abcdef"
SHADERS = f"vs=aaaa {FS}"
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
ONCE, TWICE, THRICE = (0x20, 0x30, 0x8A), (0x78, 0x3C, 0xB0), (0xC8, 0x40, 0x78)
SOURCE = """#version 450
layout(location = 0) out vec4 color;
float shade(float x)
{
\treturn sqrt(x) * 3.0; // </script>\x1b[2J
}
void main()
{
    color = vec4(shade(gl_FragCoord.x));
}
"""


def inspected_scene(clean=True, **facts):
    """Frame 2 is inspected. A wall fills its 4 by 2 target, and two equal posts stand before it."""
    capture = Capture(("gpu.time", NANOSECONDS), ("fs.invocations", COUNT), inspect="2,9", **facts)
    usual = {"name": "vkCmdDraw", "render_pass": 1, "shaders": SHADERS, "instances": 1}
    wall = {"label": "wall", "count": 3, **usual}
    post = {"label": "post", "count": 6, **usual}
    for frame, times in enumerate([(900, 41, 81), (800, 40, 80), (7000, 7000, 7000), (700, 39, 79)]):
        if frame != 2 and not clean:
            continue
        if frame != 2:
            capture.record(5, 0, frame=frame, kind=3, name="vkCmdCopyBuffer")
        capture.record(times[0], 8, frame=frame, geometry=1, **wall)
        capture.record(times[1], 4, frame=frame, geometry=10 + frame, **post)
        capture.record(times[2], 2, frame=frame, geometry=20 + frame, **post)
        capture.frame(frame, 10 * frame, 10 * frame + 10, status=PERTURBED * (frame == 2))
    place = {"frame": 2, "render_pass": 1}
    colors = [0x40000000 + n * 0x030201 for n in range(8)]
    capture.blob(PICTURE, colors, box=(0, 0, 4, 2), name="R8G8B8A8_UNORM", **place)
    capture.blob(FOOTPRINT, [1] * 8, position=0, box=(0, 0, 4, 2), **place)
    capture.blob(FOOTPRINT, [2, 0, 1, 1], position=1, box=(1, 0, 2, 2), **place)
    capture.blob(FOOTPRINT, [2], position=2, box=(3, 1, 1, 1), **place)
    state = {
        "vertex_count": 6,
        "vertex_offset": -2,
        "blend": "off",
        "image.0.1": "2x2 R8, 1 mips",
        "new": "x",
    }
    capture.properties(2, 1, state)
    return capture


class Inspected(Test):
    def save(self, capture):
        return capture.save(self.directory / "in.dmc")

    def rows(self, capture):
        self.result = self.drawmeter("export", "--format", "jsonl", "--rows", "inspected", self.save(capture))
        return [json.loads(line) for line in self.result.stdout.splitlines()]

    def pictures(self, capture):
        self.result = self.drawmeter("export", "--format", "png", "-o", "out", self.save(capture))
        return {path.stem: read_png(path.read_bytes()) for path in self.directory.glob("out/frame-2/*")}

    def test_rows_have_state_boxes_and_clean_times(self):
        rows = self.rows(inspected_scene())
        names = ("frame", "position", "pass", "time_ns", "x", "y", "width", "height", "pixels", "fragments")
        self.assertEqual(
            [tuple(row[name] for name in names) for row in rows],
            [
                (2, 0, 1, 800, 0, 0, 4, 2, 8, 8),
                (2, 1, 1, 40, 1, 0, 2, 2, 3, 4),
                (2, 2, 1, 80, 3, 1, 1, 1, 1, 2),
            ],
        )
        names = ("vertex_count", "vertex_offset", "index_count", "blend", "images", "other_state")
        self.assertEqual(
            [rows[1][name] for name in names], [6, -2, None, "off", "0.1: 2x2 R8, 1 mips", "new: x"]
        )
        self.assertIn("lacks frame 9", self.result.stderr)
        self.assertEqual([row["time_ns"] for row in self.rows(inspected_scene(clean=False))], [None] * 3)

    def test_pictures_and_maps(self):
        pictures = self.pictures(inspected_scene())
        self.assertEqual(
            pictures["pass-1"], [[(n, 2 * n, 3 * n) for n in range(row, row + 4)] for row in (0, 4)]
        )
        self.assertEqual(
            pictures["pass-1-overdraw"], [[ONCE, THRICE, ONCE, ONCE], [ONCE, TWICE, TWICE, THRICE]]
        )
        # 100 ns a pixel for the wall, then 10 and 40 ns for each fragment of the posts. White is 180 ns.
        cost = pictures["pass-1-cost"]
        self.assertEqual((cost[1][3], cost[0][1]), (WHITE, (0xF0, 0x78, 0x28)))
        self.assertIn("mean 115 ns, highest 180 ns", self.result.stdout)
        self.assertNotIn("perturbed", self.result.stderr)
        self.pictures(inspected_scene(clean=False))
        self.assertIn("perturbed", self.result.stderr)

    def test_what_was_left_out_is_named_and_the_rest_is_whole(self):
        capture = inspected_scene()
        for _ in range(4):
            capture.record(1, 1, frame=2, render_pass=2)
        place = {"frame": 2, "render_pass": 2}
        capture.blob(PICTURE, b"", position=3, box=(0, 0, 4, 2), note="it is transient", **place)
        capture.blob(FOOTPRINT, b"", position=3, note="its shader was declined", **place)
        capture.blob(FOOTPRINT, b"", position=4, **place)
        capture.blob(FOOTPRINT, [1, 2], position=5, box=(1, 1, 4, 2), scale=2, **place)
        capture.blob(FOOTPRINT, [9], position=6, box=(2**32 - 1, 2**32 - 1, 1, 1), **place)
        capture.blob(FOOTPRINT, [1], position=99, box=(0, 0, 1, 1), **place)
        pictures = self.pictures(capture)
        self.assertEqual(pictures["pass-2-overdraw"], [[BLACK] * 4, [BLACK, ONCE, ONCE, TWICE]])
        self.assertNotIn("pass-2", pictures)
        self.assertIn("pass-2.png is left out: it is transient", self.result.stderr)
        self.assertIn("pass-2-overdraw.png lacks 1 of", self.result.stderr)
        self.assertEqual(
            [(row["width"], row["fragments"], row["note"]) for row in self.rows(capture)[3:6]],
            [(None, None, "its shader was declined"), (0, 0, ""), (4, 12, "")],
        )

    def test_an_absurd_size_costs_only_its_picture(self):
        capture = inspected_scene()
        capture.blob(PICTURE, [0], frame=2, render_pass=2, box=(0, 0, 2**32 - 1, 1))
        self.assertEqual(len(self.pictures(capture)), 5)
        self.assertIn("pass-2.png is left out", self.result.stderr)

    def test_a_draw_is_shown_whole(self):
        capture = inspected_scene()
        capture.blob(GLSL, SOURCE.encode(), name=FS)
        capture.statistic(SHADERS, "fs", "VGPRs", 24, common_name="registers")
        capture.statistic(f"vs=bbbb {FS}", "fs", "VGPRs", 32)
        text = self.drawmeter("show", self.save(capture), "2:1").stdout
        self.assertIn("GPU time: 40 ns, 4.3% of the frame's work (the median of 3 clean frames", text)
        self.assertIn("Box: 2x2 at 1, 0", text)
        self.assertIn("3 pixels with 4 fragments", text)
        self.assertIn(["blend", "off"], section(text, "State"))
        self.assertIn(["4", "fs.invocations"], section(text, "Counters"))
        self.assertEqual(section(text, "Compiler statistics")[1:], [["24", "registers (VGPRs)"]])
        self.assertEqual(text.count("Compiler statistics"), 1)
        self.assertIn(["7", "void main()"], section(text, f"Source of {FS}"))
        self.assertIn("does not hold its code", section(text, "Source of vs=aaaa")[0][0])
        document = json.loads(self.drawmeter("show", "--format", "json", "in.dmc", "2:1").stdout)
        ids = ["draw", "pixels", "state", "counters", "source", "compiler", "source"]
        self.assertEqual([part["id"] for part in document["sections"]], ids)
        text = self.drawmeter("show", "in.dmc", "0123").stdout
        self.assertEqual([row[0] for row in section(text, "Inspected work")[1:]], ["2:0", "2:2", "2:1"])
        self.assertEqual(text.count("Compiler statistics"), 2)
        self.assertIn("was not inspected", self.drawmeter("show", STORED, "1:0").stdout)

    def test_what_is_missing_of_a_draw_or_shader_is_said(self):
        capture = inspected_scene()
        capture.gap(EVERY_FRAME, "it was declined", "fs.*", FS)
        capture.gap(EVERY_FRAME, "it is of another draw", "cs.*", "cs=dd")
        capture.gap(1, "a submit was not measured")
        self.save(capture)
        declined = f"The capture lacks fs.* of {FS}, in every frame: it was declined."
        unmeasured = "The capture lacks work, in frame 1: a submit was not measured."
        for subject, lines in [("2:1", [declined]), (FS, [declined]), ("1:0", [unmeasured])]:
            text = self.drawmeter("show", "in.dmc", subject).stdout
            self.assertEqual([line for (line,) in section(text, "What is missing")], lines)

    def test_counters_of_other_frames_are_mentioned(self):
        capture = Capture(("a", COUNT, 0), ("b", COUNT, 1), ("c", COUNT, 1), passes="2")
        capture.record(5, 0, 0)
        self.assertIn("frames have 2 more", self.drawmeter("show", self.save(capture), "0:0").stdout)

    def test_changed_pixels_are_not_called_fragments(self):
        self.pictures(inspected_scene(api="OpenGL ES"))
        self.assertRegex(self.result.stdout, "overdraw.png: .*from changed pixels")
        text = self.drawmeter("show", "in.dmc", "2:1").stdout
        self.assertIn("It changed 3 pixels", text)
        self.assertNotIn("fragments", text)

    def test_text_stays_text(self):
        capture = Capture()
        for position, text in enumerate(HOSTILE):
            capture.record(label=text, shaders=FS)
            capture.block(11, struct.pack("<II", 0, position) + capture.strings(text, text))
        capture.blob(
            GLSL, b"\n".join(text if isinstance(text, bytes) else text.encode() for text in HOSTILE), name=FS
        )
        path = self.save(capture)
        for position in range(len(HOSTILE)):
            text = self.drawmeter("show", path, f"0:{position}").stdout
            self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
            self.assertIn("=1+1 %s%n", text)

    def test_errors(self):
        capture = inspected_scene()
        capture.hot_spot("fs=01ff", "main", "", 0, 1, 0, 0)
        capture.blob(GLSL, b"text", name=FS)
        path = self.save(capture)
        for arguments, message in [
            (["show", path], "a draw or a shader"),
            (["show", path, "2:x"], "not FRAME:POSITION"),
            (["show", path, "7:0"], "no work in frame 7"),
            (["show", path, "2:3"], "positions 0 to 2"),
            (["show", path, "fs=9"], 'no shader "fs=9"'),
            (["show", path, "fs=01"], "fits several"),
            (["show", "-o", "x", path, "vs=aaaa"], "run --inspect"),
            (["show", "-o", path, path, FS], "not overwritten"),
            (["export", "--format", "png", path], "name a folder"),
            (["export", "--format", "png", "-o", "a/b", path], "cannot make a/b"),
            (["export", "--format", "png", "-o", "a", STORED], "no inspected frame"),
        ]:
            self.assertIn(message, self.drawmeter(*arguments, status=2).stderr)


class Source(Test):
    def compile(self, *options):
        self.need_programs("glslangValidator")
        (self.directory / "a.frag").write_text(SOURCE)
        self.run_program("glslangValidator", "-V", *options, "-o", "a.spv", "a.frag")
        return (self.directory / "a.spv").read_bytes()

    def show(self, code, *spots):
        capture = Capture()
        capture.blob(SPIRV, code, name=FS)
        for spot in spots:
            capture.hot_spot(FS, *spot)
        self.text = self.drawmeter("show", capture.save(self.directory / "in.dmc"), FS).stdout
        return section(self.text, "Source of")

    def worked_lines(self, code, *spots):
        return [(row[0], row[-1]) for row in self.show(code, *spots) if row[0].endswith("%")]

    def test_a_modules_own_source_has_work_by_line(self):
        spots = [("shade", "a.frag", 5, 20, 0, 0)] * 2 + [("main", "a.frag", 9, 44, 1, 0)]
        for options in (["-g"], ["-g", "--target-env", "vulkan1.2"], ["-gVS"]):
            code = self.compile(*options)
            rows = self.show(code, *spots)
            self.assertIn(f"Source of {FS}: a.frag", self.text)
            self.assertEqual(rows[1], ["1", "#version 450"])
            self.assertEqual(rows[5], ["40.0%", "40", "5", "return sqrt(x) * 3.0; // </script>\\x1b[2J"])
            self.assertEqual(rows[9][:4], ["60.0%", "44", "1", "9"])
        self.drawmeter("show", "-o", "saved", "in.dmc", "fs=0123")
        self.assertEqual((self.directory / "saved").read_bytes(), code)

    def test_without_source_it_is_decompiled_with_work_by_function(self):
        lines = self.worked_lines(self.compile(), ("shade", "", 0, 75, 0, 0), ("main", "", 0, 25, 0, 0))
        self.assertEqual(lines, [("75.0%", "float shade(float x)"), ("25.0%", "void main()")])
        self.assertIn("decompiled", self.text)
        # glslang gives the entry point ID 4.
        self.assertEqual(
            self.worked_lines(self.compile("-g0"), ("%4", "", 0, 1, 0, 0)), [("100.0%", "void main()")]
        )

    def test_lines_without_text_lead_to_decompiled_statements(self):
        words, code = self.compile("-g", "--target-env", "vulkan1.1"), b""
        code, words = words[:20], words[20:]
        while words:
            operation, length = struct.unpack_from("<HH", words)
            code += b"" if operation == 3 else words[: 4 * length]
            words = words[4 * length :]
        lines = self.worked_lines(code, ("shade", "a.frag", 5, 1, 0, 0))
        self.assertEqual(lines, [("100.0%", "return sqrt(x) * 3.0;")])

    def test_a_damaged_module_is_an_error_and_no_crash(self):
        good = self.compile()
        for code, message in [
            (b"text", "does not start as SPIR-V does"),
            (good[:20], "no entry point"),
            (good[:20] + bytes(4), "word 5 has a wrong length"),
            (good[:-4], "SPIRV-Cross"),
        ]:
            self.assertIn(message, self.show(code)[0][0])
        generator = random.Random(1)
        for code in (good, self.compile("-gVS")):
            for _ in range(20):
                damaged = bytearray(code)
                for _ in range(3):
                    damaged[generator.randrange(20, len(code), 4)] = generator.randrange(64)
                self.assertTrue(self.show(bytes(damaged), ("main", "a.frag", 9, 1, 0, 0)))


if __name__ == "__main__":
    main()
