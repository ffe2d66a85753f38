"""The live view, on a terminal and through a pipe."""

import fcntl
import termios

from capture_files import COUNT, END, NANOSECONDS, RATIO, Capture, Terminal
from harness import Test, main

MILLISECOND = 1_000_000


def add_frames(capture, numbers, sky="sky"):
    for frame in numbers:
        capture.record(MILLISECOND, 500, 2.0, frame=frame, name="vkCmdDraw", label="trees", repeat=3)
        capture.record(4 * MILLISECOND, 6, 1.0, frame=frame, name="vkCmdDraw", label=sky)
        capture.frame(frame, frame * 10 * MILLISECOND, (frame + 1) * 10 * MILLISECOND, gpu=7 * MILLISECOND)


def game():
    return Capture(("gpu.time", NANOSECONDS), ("ia.vertices", COUNT), ("vs.reuse", RATIO))


class TopTest(Test):
    def lines(self, capture, *options):
        output = self.drawmeter("top", *options, capture.save(self.directory / "game.dmc")).stdout
        return [" ".join(line.split()) for line in output.splitlines()]

    def test_the_latest_whole_frames_are_shown_per_frame(self):
        capture = game()
        add_frames(capture, range(50), sky="long ago")
        add_frames(capture, range(50, 109))
        capture.record(99 * MILLISECOND, 1, 1.0, frame=110, label="of the next frame")
        add_frames(capture, [109])
        expected = [
            "game on Test GPU: ended",
            "Frames 50-109: 100 fps, 10.0 ms (slowest 10.0 ms), GPU 7.00 ms",
            "",
            "Per frame records *gpu.time ia.vertices vs.reuse",
            "sky Draw 1 4.00 ms 6 1",
            "trees Draw 3 3.00 ms 1.50k 2",
        ]
        self.assertEqual(self.lines(capture), expected)
        self.assertEqual(
            self.lines(capture, "--counters", "ia.*")[4:], ["trees Draw 3 1.50k", "sky Draw 1 6"]
        )
        self.assertIn('"fs.*"', self.drawmeter("top", "--counters", "fs.*", "game.dmc", status=2).stderr)

    def test_a_rotating_counter_is_divided_by_its_own_frames(self):
        capture = Capture(("even", COUNT, 0), ("odd", COUNT, 1))
        for frame in range(5):
            capture.record(10, 20, frame=frame, counter_pass=frame % 2, label="\033[2J\n")
            capture.frame(frame, frame, frame + 1)
        self.assertEqual(self.lines(capture)[4:], ["\\x1b[2J\\n 1 10 20"])

    def test_a_ratio_is_that_of_its_parts_as_in_the_report(self):
        capture = Capture(("ia.vertices", COUNT), ("vs.invocations", COUNT), ("vs.reuse", RATIO))
        capture.record(600, 100, 6.0, name="vkCmdDraw")
        capture.record(0, 0, 0.0, name="vkCmdDraw", repeat=3)
        capture.frame(0, 0, MILLISECOND)
        self.assertEqual(self.lines(capture)[4:], ["Draw 4 600 100 6"])
        self.assertRegex(self.drawmeter("report", "game.dmc").stdout, r" 6 +vs.reuse")

    def test_each_draw_has_its_row_with_its_cost_trend_and_place(self):
        capture = Capture(("gpu.time", NANOSECONDS), ("fs.invocations", COUNT), ("vs.invocations", COUNT))
        for frame in range(12):
            inspected = frame == 11
            mesh = {"frame": frame, "name": "vkCmdDraw", "instances": 1}
            capture.record(MILLISECOND, 500, 4, count=6, geometry=1, **mesh)
            if frame != 8:
                capture.record(
                    (900 if inspected else 2) * MILLISECOND, 1000, 100, count=300, geometry=2, **mesh
                )
            capture.frame(frame, frame * MILLISECOND, (frame + 1) * MILLISECOND, status=8 * inspected)
        self.assertEqual(
            self.lines(capture, "--counters", "gpu.time")[3:],
            [
                "Per frame records *gpu.time /frag /vertex trend show",
                "Draw(300) 0.91 1.82 ms 2.00 us 20.0 us ███████·██ 10:1",
                "Draw(6) 1 1.00 ms 2.00 us 250 us ██████████ 10:0",
            ],
        )

    def test_events_and_missing_work_are_said(self):
        capture = game()
        capture.event(2, "compile", "vkCreateGraphicsPipelines", 0, 90 * MILLISECOND)
        capture.gap(3, "long ago")
        add_frames(capture, range(100))
        self.assertEqual(self.lines(capture)[2], "")
        capture = game()
        add_frames(capture, range(10))
        for frame in (2, 5):
            capture.event(frame, "compile", "vkCreateGraphicsPipelines", 0, 4 * MILLISECOND)
        capture.gap(3, "it was recorded\033 too early")
        self.assertEqual(
            self.lines(capture)[2:4],
            [
                "In these frames: compiles 8.00 ms (2)",
                "Missing, so figures are too low: some work: it was recorded\\x1b too early",
            ],
        )
        capture = game()
        add_frames(capture, range(10))
        capture.gap(3, "影" * 90)
        self.assertRegex(self.lines(capture)[2], r"^Missing, so figures are too low: some work: 影+\.\.\.$")

    def watch(self):
        path = self.directory / "game.dmc"
        file = self.enterContext(path.open("wb", buffering=0))
        fcntl.flock(file, fcntl.LOCK_EX)
        terminal = Terminal(self, "top", path)
        terminal.until(b"waiting for a program")
        capture = game()
        add_frames(capture, range(50))
        file.write(capture.bytes)
        terminal.until(b"Frames 0-49")
        return terminal, capture, file

    def test_it_follows_a_growing_file_to_its_end(self):
        terminal, capture, file = self.watch()
        add_frames(capture, range(50, 100), sky="clouds")
        file.write(capture.bytes[file.tell() : -5])
        terminal.until(b"no new frames")
        terminal.press(b">")
        terminal.until(b"*ia.vertices")
        self.assertIn(b"trees", terminal.until(b"sky"))
        capture.block(END)
        file.write(capture.bytes[file.tell() :])
        terminal.until(b"clouds")
        file.close()
        terminal.until(b": ended")
        self.assertEqual(terminal.process.wait(60), 0)

    def test_leaving_restores_the_terminal(self):
        for leave in (lambda terminal: terminal.press(b"q"), lambda terminal: terminal.process.terminate()):
            terminal, _, file = self.watch()
            self.assertFalse(termios.tcgetattr(terminal.device)[3] & termios.ECHO)
            leave(terminal)
            terminal.until(b"\033[?25h\033[?1049l")
            self.assertEqual(terminal.process.wait(60), 0)
            self.assertTrue(termios.tcgetattr(terminal.device)[3] & termios.ECHO)
            file.close()


if __name__ == "__main__":
    main()
