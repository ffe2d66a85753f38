"""Every way of finding a GL function finds what it does alone, and each clear through it is captured."""

import shutil

from gl_support import LIBRARY, PROGRAMS, SOFTWARE, XVFB, Test, fields
from harness import main

HOST = PROGRAMS / "look_up_host"
OTHER_GL = PROGRAMS / "libother_gl.so"


def plug_in(binding):
    return PROGRAMS / f"liblook_ups_{binding}_plug_in.so"


class LookUpTest(Test):
    def assert_all_captured(self, *program, **environment):
        output = self.assert_unharmed(*program, **environment)
        self.assertGreaterEqual(output.count(": cleared"), 4, output)
        self.assertEqual(fields(self.rows(), "name"), [("glClear",)] * output.count(": cleared"), output)
        return output

    def test_programs(self):
        for binding in ["unlinked", "lazy", "now", "fixed", "profiled"]:
            with self.subTest(binding):
                self.assert_all_captured(PROGRAMS / f"look_ups_{binding}")

    def test_plug_ins(self):
        for how in ["local", "now", "global", "deep"]:
            for binding in ["unlinked", "lazy", "now"]:
                with self.subTest(how=how, binding=binding):
                    output = self.assert_all_captured(HOST, f"{how}:{plug_in(binding)}")
                    self.assertIn("before any library: 0", output)

    def test_gl_is_unloaded_and_loaded_again(self):
        steps = [f"local:{plug_in('now')}", "close", f"deep:{plug_in('lazy')}", "close"]
        output = self.assert_all_captured(HOST, *steps, f"local:{plug_in('unlinked')}", "close")
        self.assertEqual(output.count("still loaded: 0"), 3)

    def test_a_second_library_keeps_its_own_functions(self):
        # It is loaded more often than a command has thunks.
        other = [f"local:{OTHER_GL}", "close"] * 12
        output = self.assert_all_captured(HOST, f"local:{plug_in('lazy')}", *other, f"local:{plug_in('now')}")
        self.assertEqual(output.count("the other glClear: 7"), 12)
        self.assertEqual(self.rows("gaps"), [])

    def test_an_interposer_is_called_once(self):
        self.assert_all_captured(PROGRAMS / "look_ups_now", LD_PRELOAD=PROGRAMS / "libfake_gl.so")

    def test_a_programs_own_symbols_stay_its_own(self):
        own = PROGRAMS / "libown_names.so"
        self.assertIn("22.5, and a weak name: 0", self.assert_unharmed(HOST, f"local:{own}"))
        self.assertIn("22.5", self.assert_all_captured(HOST, f"local:{plug_in('lazy')}", f"global:{own}"))

    def test_preloading_alone_is_enough(self):
        environment = {**SOFTWARE, "LD_PRELOAD": LIBRARY, "DRAWMETER_CAPTURE": "c.dmc"}
        output = self.run_program(HOST, f"deep:{plug_in('lazy')}", **environment).stdout
        self.assertEqual(len(self.rows()), output.count(": cleared"))

    def test_gl_that_is_out_of_reach_is_named(self):
        for step, named in [
            (f"local:{PROGRAMS / 'libother_osmesa.so'}", ["OSMesa"]),
            ("apart:libGL.so.1", ["dlmopen"]),
            ("local:libGL.so.1", []),
        ]:
            result = self.run_program(HOST, step, LD_PRELOAD=LIBRARY, DRAWMETER_CAPTURE="c.dmc")
            self.assertEqual([word for word in ["OSMesa", "dlmopen"] if word in result.stderr], named)

    def test_a_program_with_address_sanitizer_starts(self):
        (self.directory / "main.c").write_text("int main(void) { return 0; }")
        self.run_program(shutil.which("cc"), "-fsanitize=address", "main.c", "-o", "sanitized")
        self.assert_unharmed("./sanitized", ASAN_OPTIONS="detect_leaks=0")

    def test_an_sdl_program(self):
        self.need_programs("xvfb-run")
        for renderer in ["opengl", "opengles2"]:
            environment = {"SDL_RENDER_DRIVER": renderer, "SDL_VIDEODRIVER": "x11"}
            output = self.assert_unharmed(PROGRAMS / "sdl_program", launcher=XVFB, **environment)
            self.assertEqual(output.split(), ["010203ff", "020203ff", "030203ff"] * 2)
            draws = [row for row in self.rows() if row["kind"] == "draw"]
            self.assertEqual(fields(draws, "frame"), [(frame,) for frame in range(6)])
            self.assertEqual({row.get("samples.passed", "50") for row in draws}, {"50"})


if __name__ == "__main__":
    main()
