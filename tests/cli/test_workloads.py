"""Real programs, alone and under capture, with the validation layer beneath ours."""

import collections
import contextlib
import ctypes
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from harness import CONDA, DRAWMETER, SOURCE, Test, main
from png_files import read_png

ZINK = {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_LOADER_DRIVER_OVERRIDE": "zink"}
# Zink's threads race with a program's exit, which under validation fails now and then, even without capture.
ZINK |= {"GALLIUM_THREAD": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
PIGLIT = Path(f"/usr/lib/{os.uname().machine}-linux-gnu/piglit/bin")
# Not occlusion_query_conform or _meta_no_fragments: they make Zink submit from inside exit(), when the
# validation layer's own static data is gone.
PIGLIT_TESTS = """occlusion_query occlusion_query_lifetime occlusion_query_order
    occlusion_query_meta_fragments occlusion_query_meta_save
    occlusion-query-discard arb_occlusion_query2-render timer_query ext_timer_query-lifetime
    arb_pipeline_statistics_query-vert arb_pipeline_statistics_query-clip
    arb_pipeline_statistics_query-geom"""
VALIDATION = """khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.report_flags = error,warn,info
khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
"""
WGPU = (CONDA / "bin/deno", "run", "--unstable-webgpu", SOURCE / "tests/cli/webgpu_frames.js")
DENO = {"DENO_WEBGPU_BACKEND": "vulkan", "DENO_NO_UPDATE_CHECK": "1", "DENO_DIR": "deno"}
WIDTH, HEIGHT = 640, 480
Outcome = collections.namedtuple("Outcome", "output image")


@contextlib.contextmanager
def display(directory):
    """A private X server, behind whose windows nothing is repainted, so their last picture stays."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nocursor", "-fbdir", directory]
    command += ["-nolisten", "tcp", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            name = b":" + server.stdout.readline().strip()
            x11, word = ctypes.CDLL("libX11.so.6"), ctypes.c_ulong
            x11.XOpenDisplay.restype = x11.XDefaultRootWindow.restype = x11.XCreateWindow.restype = word
            connection = word(x11.XOpenDisplay(name))
            root, zero = word(x11.XDefaultRootWindow(connection)), word(0)
            backdrop = x11.XCreateWindow(connection, root, 0, 0, WIDTH, HEIGHT, 0, 0, 0, zero, zero, zero)
            x11.XMapWindow(connection, word(backdrop))
            x11.XSync(connection, 0)
            yield name.decode()
            x11.XCloseDisplay(connection)
        finally:
            server.terminate()


def messages(output):
    return set(re.findall(r"Validation (?:Error|Warning): \[ (\S+) \]", output))


class WorkloadTest(Test):
    def need_program(self, program):
        self.need_plain_build()
        for needed in (program, "Xvfb"):
            self.need(shutil.which(needed), f"{needed} is not installed")

    def run_once(self, command, environment, until):
        """`until` says when to stop a program that never ends."""
        screen, log = self.directory / "Xvfb_screen0", self.directory / "log"
        with display(self.directory) as name, log.open("w") as output:
            environment = {**os.environ, **environment, "DISPLAY": name}
            environment["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation"
            process = subprocess.Popen(
                command,
                cwd=self.directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            self.addCleanup(process.terminate)
            limit = time.monotonic() + 120
            while until and process.poll() is None and time.monotonic() < limit:
                time.sleep(0.1)
                if until(screen.read_bytes()[-4 * WIDTH * HEIGHT :], command[0] == DRAWMETER):
                    process.terminate()
                    break
            status = process.wait(60)
            text = log.read_text(errors="replace")
            self.assertIn(status, (-15, 143) if until else (0,), text[-3000:])
            self.assertIn("Khronos Validation Layer Active", text)
            return Outcome(text, screen.read_bytes()[-4 * WIDTH * HEIGHT :])

    def records(self, name="out.dmc"):
        text = self.drawmeter("export", "--format", "jsonl", name).stdout
        return [json.loads(line) for line in text.splitlines()]

    def compare(self, *program, result=None, image=False, per=("draw",), until=None, **environment):
        """Returns each run's records. `result` matches what the program says of its own work."""
        self.need_program(program[0])
        (self.directory / "vk_layer_settings.txt").write_text(VALIDATION)
        alone = self.run_once(program, environment, until)
        captures = {}
        for unit in (*per, "inspection"):
            (self.directory / "out.dmc").unlink(missing_ok=True)
            how = ["--inspect", "0-5"] if unit == "inspection" else ["--per", unit]
            command = [DRAWMETER, "run", *how, "-o", "out.dmc", "--", *program]
            captured = self.run_once(command, environment, until)
            new = messages(captured.output) - messages(alone.output)
            details = [line for line in captured.output.splitlines() if messages(line) & new]
            self.assertFalse(new, f"per {unit}: {details[:3]}")
            if result:
                self.assertRegex(alone.output, result)
                self.assertEqual(re.findall(result, captured.output), re.findall(result, alone.output))
            if image:
                self.assertGreater(len(set(alone.image)), 10, "the program left no picture")
                self.assertTrue(captured.image == alone.image, f"the picture differs per {unit}")
            captures[unit] = self.records()
            self.assertTrue(captures[unit])
        self.screen = alone.image
        return captures

    def draws(self, records):
        return [record for record in records if record["kind"] == "draw"]

    def assert_totals_agree(self, captures, frames):
        def totals(records):
            chosen = [record for record in records if record["frame"] in frames]
            names = ("ia.vertices", "ia.primitives", "fs.invocations", "samples.passed", "cmd.draws")
            return {name: sum(record[name] for record in chosen) for name in names}

        self.assertGreater(totals(captures["draw"])["samples.passed"], 0)
        for records in captures.values():
            self.assertEqual(totals(records), totals(captures["draw"]))

    def test_vkcube(self):
        captures = self.compare("vkcube", "--c", "20", image=True, per=("draw", "pass", "label", "frame"))
        seen = [(draw["frame"], draw["ia.vertices"], draw["status"]) for draw in self.draws(captures["draw"])]
        self.assertEqual(seen, [(frame, 6 * 2 * 3, 0) for frame in range(20)])
        self.assert_totals_agree(captures, range(20))

    def test_picture_of_vkcube_equals_the_screen(self):
        self.compare("vkcube", "--c", "6", "--width", "300", "--height", "200", image=True, per=())
        self.drawmeter("export", "--format", "png", "-o", "pictures", "out.dmc")
        pixels = [tuple(self.screen[i : i + 3][::-1]) for i in range(0, len(self.screen), 4)]
        corner = next(i for i, pixel in enumerate(pixels) if any(pixel))
        window = [pixels[corner + y * WIDTH :][:300] for y in range(200)]
        earlier, last = (
            read_png((self.directory / f"pictures/frame-{n}/pass-1.png").read_bytes()) for n in (4, 5)
        )
        self.assertTrue(last == window)
        self.assertFalse(earlier == window)

    def test_other_frames_of_vkcube_stay_clean(self):
        draws = self.draws(self.compare("vkcube", "--c", "9", per=())["inspection"])
        self.assertEqual([draw["status"] for draw in draws], [8] * 6 + [0] * 3)

    def test_vkcube_with_shader_counters(self):
        draws = self.draws(self.compare("vkcube", "--c", "5", image=True, DRAWMETER_SHADERS="1")["draw"])
        self.assertEqual([draw["fs.texture_ops"] > 0 for draw in draws], [True] * 5)

    def test_each_process_of_a_launcher_gets_its_own_file(self):
        self.need_program("vkcube")
        script = "vulkaninfo --summary; cd /; vkcube --c 4; vkcube --c 9"
        with display(self.directory) as name:
            options = ["--frames", "2-5", "--counters", "ia.v*", "-o", "out.dmc"]
            self.drawmeter("run", *options, "--", "sh", "-c", script, DISPLAY=name)
        first, second = sorted(self.directory.glob("out*"), key=lambda path: len(path.name))
        self.assertEqual(first.name, "out.dmc")
        for path, frames in [(first, [2, 3]), (second, [2, 3, 4, 5])]:
            seen = [(draw["frame"], draw["ia.vertices"]) for draw in self.draws(self.records(path))]
            self.assertEqual(seen, [(frame, 36) for frame in frames])

    def test_qt_quick(self):
        program = ("/usr/lib/qt6/bin/qml", SOURCE / "tests/cli/still.qml")
        captures = self.compare(*program, image=True, per=("draw", "pass"), QSG_RHI_BACKEND="vulkan")
        draws = [draw for draw in self.draws(captures["draw"]) if draw["frame"] == 5]
        self.assertEqual([draw["ia.primitives"] for draw in draws], [2] * 25)
        self.assert_totals_agree(captures, [5])

    def test_glmark2_on_zink(self):
        scenes = [
            "-b",
            "build:use-vbo=true",
            "-b",
            "texture",
            "-b",
            "shading:shading=phong",
            "-b",
            "effect2d",
        ]
        self.compare(
            "glmark2", "--validate", *scenes, result=r"Validation: Success", per=("draw", "pass"), **ZINK
        )
        captures = self.compare("glmark2", "-s", "320x240", "-b", "ideas:nframes=10", **ZINK)
        self.assertGreater(len(self.draws(captures["draw"])), 100)

    def has_drawn(self, image, is_captured):
        if len(set(image)) <= 10:
            return False
        export = [DRAWMETER, "export", "--format", "csv", self.directory / "out.dmc"]
        return not is_captured or b",draw," in subprocess.run(export, capture_output=True, check=False).stdout

    def test_vkd3d_gears(self):
        draws = self.draws(self.compare("vkd3d-gears", until=self.has_drawn)["draw"])
        self.assertTrue(all(draw["ia.vertices"] and not draw["status"] for draw in draws))

    def test_ffmpeg_with_libplacebo(self):
        source = "-nostats -init_hw_device vulkan -f lavfi -i testsrc2=s=320x240:d=0.2 -vf"
        filters = "format=yuv420p,hwupload,libplacebo=w=640:h=480,hwdownload,format=yuv420p"
        program = ["ffmpeg", *source.split(), filters, "-f", "md5", "-"]
        captures = self.compare(*program, result=r"MD5=\w+", per=("draw", "pass"))
        self.assertIn(640 * 480, [draw["samples.passed"] for draw in self.draws(captures["draw"])])

    def test_wgpu(self):
        draws = self.draws(self.compare(*WGPU, result=r"sum=\d+", **DENO)["draw"])
        seen = [(draw["frame"], draw["samples.passed"], draw["status"]) for draw in draws]
        self.assertEqual(seen, [(frame, (frame + 1) * 64, 0) for frame in range(20)])

    def test_piglit_queries_on_zink(self):
        self.need(PIGLIT.exists(), "piglit, which takes 2 GB, is not installed")
        for name in PIGLIT_TESTS.split():
            with self.subTest(name):
                program = (PIGLIT / name, "-auto", "-fbo")
                self.compare(*program, result=r'"result": "pass"', PIGLIT_PLATFORM="glx", **ZINK)


if __name__ == "__main__":
    main()
