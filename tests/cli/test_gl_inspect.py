"""Pictures, footprints, state and source under OpenGL. Boxes are from the top left, and viewports are not."""

from gl_support import PROGRAMS, XVFB, Test, fields
from harness import main
from png_files import read_png

BLUE, RED = (0, 0, 255), (255, 0, 0)
BOX = ["x", "y", "width", "height", "pixels", "note"]
WINDOW_BOXES = [
    (4, 64 - 28, 10, 20, 200, "changed pixels"),
    (0, 0, 0, 0, 0, ""),  # The same quad again.
    (40, 0, 24, 4, 96, "changed pixels"),
]


class InspectTest(Test):
    def inspect(self, *program, frame=1, **options):
        output = self.assert_unharmed(*program, options=["--inspect", frame], **options)
        self.drawmeter("export", "--format", "png", "-o", ".", "c.dmc")
        return output, self.rows("inspected")

    def assert_picture(self, path, size, background, *boxes):
        expected = [[background] * size[0] for _ in range(size[1])]
        for color, x, y, width, height in boxes:
            for row in expected[y : y + height]:
                row[x : x + width] = [color] * width
        self.assertEqual(read_png((self.directory / path).read_bytes()), expected)

    def assert_window(self, rows):
        self.assertEqual(fields(rows[:3], *BOX), WINDOW_BOXES)
        self.assert_picture(
            "frame-1/pass-1.png", (64, 64), BLUE, (RED, 4, 36, 10, 20), ((51, 0, 0), 40, 0, 24, 4)
        )

    def test_desktop(self):
        output, rows = self.inspect(PROGRAMS / "gl_inspected")
        self.assertEqual(output.count("error 0"), len(output.splitlines()))
        self.assert_window(rows)
        _, _, blended, multisampled, depth, integers = rows
        self.assertEqual(fields([multisampled, depth], *BOX[:5]), [(2, 10, 4, 4, 16), (8, 8, 8, 8, 64)])
        self.assert_picture("frame-1/pass-2.png", (32, 16), BLUE, (RED, 2, 10, 4, 4))
        self.assert_picture("frame-1/pass-3.png", (32, 16), (255, 255, 255), ((0, 0, 0), 8, 8, 8, 8))
        self.assertEqual(integers["note"], "its format holds integers")

        self.assertEqual(
            fields([blended], "topology", "viewport", "blend", "images"),
            [
                (
                    "triangle_list",
                    "40 60 30 30",
                    "src * src_alpha + dst * one_minus_src_alpha",
                    "3: 8x4 R8G8B8A8_UNORM, 4 mips",
                )
            ],
        )
        self.assertEqual(
            fields([multisampled], "samples", "scissor", "color_formats"),
            [(4, "0 0 6 16", "R16G16B16A16_SFLOAT")],
        )
        self.assertEqual(
            fields([depth], "vertex_count", "instance_count", "depth_test", "depth_write", "depth_format"),
            [(6, 2, "less", "on", "D16_UNORM")],
        )
        self.assertIn("// <a marker>", self.drawmeter("show", "c.dmc", "1:1").stdout)
        self.assertEqual(set(fields(self.rows(), "frame", "status")), {(0, 0), (1, 8)})

    def test_the_programs_state_does_not_bend_what_is_read(self):
        _, rows = self.inspect(PROGRAMS / "gl_inspected", "old")
        self.assert_window(rows)
        self.assertEqual(rows[3]["note"], "it is multisampled, and rendering was conditional")

    def test_a_destroyed_surface_raises_no_error(self):
        _, rows = self.inspect(PROGRAMS / "gl_situations", "destroys_its_surface", frame=0)
        self.assertEqual(fields(rows, *BOX[:4]), [(0, 0, 1, 64)])

    def test_es(self):
        self.assert_window(self.inspect(PROGRAMS / "gl_inspected", "es")[1])

    def test_es_2_alone(self):
        self.assert_window(self.inspect(PROGRAMS / "gl_inspected", "es", MESA_GLES_VERSION_OVERRIDE="2.0")[1])

    def test_a_glx_window(self):
        self.need_programs("xvfb-run")
        environment = {"SDL_RENDER_DRIVER": "opengl", "SDL_VIDEODRIVER": "x11"}
        _, rows = self.inspect(PROGRAMS / "sdl_program", launcher=XVFB, **environment)
        self.assertEqual(fields(rows, *BOX[:4]), [(4, 6, 10, 5)])
        self.assert_picture("frame-1/pass-1.png", (32, 32), (0, 0, 0), ((2, 2, 3), 4, 6, 10, 5))

    def test_source_is_stored_only_when_asked_for(self):
        self.capture(PROGRAMS / "gl_inspected", "es")
        self.assertNotIn(b"a marker", (self.directory / "c.dmc").read_bytes())


if __name__ == "__main__":
    main()
