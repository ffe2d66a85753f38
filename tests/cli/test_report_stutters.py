"""Stutters and their causes, the pipelines to precompile, and phases."""

import random

import harness
from report_scenes import MS, Reporting, draw, scene, section

MAIN, OTHER = 100, 200  # Threads.
NEW = "vs=dd fs=ee"


class Game:
    """Frames in which the thread computes for 4 ms, and then waits for a draw of 6 ms."""

    def __init__(self, count=100):
        self.frames = [[draw("Trees", 6 * MS, count=300, geometry=1)] for _ in range(count)]
        self.times = [{"duration": 10, "cpu": 4, "wait": 6, "gpu": 6, "present": 0} for _ in range(count)]
        self.events = []

    def add(self, frame, **more):
        for name, time in more.items():
            self.times[frame][name] = self.times[frame].get(name, 0) + time

    def event(self, frame, kind, name, time, thread=MAIN, **fields):
        self.events.append((frame, kind, name, time, thread, fields))

    def capture(self):
        def timing(number):
            return {"thread": MAIN, **{name: int(time * MS) for name, time in self.times[number].items()}}

        capture = scene(None, self.frames, timing=timing)
        for frame, kind, name, time, thread, fields in self.events:
            begin = int((1 + sum(times["duration"] for times in self.times[:frame])) * MS)
            capture.event(frame, kind, name, begin, begin + time * MS, thread, **fields)
        return capture


class Stutters(Reporting):
    def causes(self, game):
        stutters = self.sections_of(game.capture()).get("stutters", {"rows": [], "values": []})
        return {values[0]: row[-1] for row, values in zip(stutters["rows"][1:], stutters["values"][1:])}

    def test_four_causes(self):
        game = Game()
        game.add(23, duration=40, cpu=40)
        game.event(23, "compile", "vkCreateGraphicsPipelines", 40, shaders=NEW)
        game.add(40, duration=20, cpu=5)
        game.event(40, "allocate", "vkAllocateMemory", 20, size=64_000_000)
        game.add(60, duration=30)
        game.add(80, duration=6, wait=6, gpu=6)
        game.frames[80] = [draw("Trees", 12 * MS, fragments=20_000, count=600, geometry=1)]
        causes = self.causes(game)
        self.assertEqual(list(causes), [23, 60, 40, 80])
        self.assertEqual(causes[23], f"100% compiling (vkCreateGraphicsPipelines {NEW})")
        self.assertEqual(causes[40], "100% memory allocation (vkAllocateMemory, 64.0 MB)")
        self.assertEqual(causes[60], "100% the program sleeping or blocked")
        self.assertRegex(
            causes[80], r"^100% GPU work \(80:0, Trees: .*\(600\).* grew from 6.00 ms to 12.0 ms\)"
        )

    def test_two_stutters_may_come_from_one_frames_work(self):
        game = Game()
        game.add(30, duration=40, cpu=40, gpu=2000)
        game.add(31, duration=2000, wait=2000)
        summary = section(self.text_of(game.capture()), "Summary")
        self.assertIn("the GPU works for 60% of the time, and the CPU for 40%", summary[0][0])

    def test_noise_and_a_lasting_change_are_no_stutters(self):
        game = Game(400)
        noise = random.Random(1)
        for frame in range(400):
            time = noise.uniform(0, 4) + 20 * (frame >= 200)
            game.add(frame, duration=time, cpu=time)
        self.assertIn(["No stutters."], section(self.text_of(game.capture()), "Summary"))

    def test_an_excess_is_split_and_a_shorter_wait_takes_nothing_from_it(self):
        game = Game()
        game.add(30, duration=34, cpu=40, wait=-6)
        game.event(30, "compile", "glLinkProgram", 30)
        game.add(50, duration=20, present=20)
        game.add(60, duration=20, queued=15)
        game.add(70, duration=20, wait=20)
        game.event(70, "wait", "vkWaitForPresentKHR", 26)
        game.add(90, duration=20, cpu=20)
        game.event(90, "own", "vkCreateGraphicsPipelines", 20)
        self.assertEqual(
            self.causes(game),
            {
                30: "75% compiling (glLinkProgram); 25% the program's own CPU time",
                50: "100% presentation",
                60: "75% waiting for a free core; 25% the program sleeping or blocked",
                70: "100% waiting (vkWaitForPresentKHR)",
                90: "100% Drawmeter's own work (vkCreateGraphicsPipelines)",
            },
        )

    def test_work_in_flight_holds_up_a_later_frame_once(self):
        game = Game()
        game.frames[50] = [*game.frames[50], draw("Fire", 30 * MS, shaders=NEW)]
        game.add(50, gpu=30)
        game.add(52, duration=30, wait=30)
        game.add(70, duration=30, wait=30, gpu=30)
        game.add(71, duration=20, wait=20)
        causes = self.causes(game)
        self.assertRegex(
            causes[52], r"^100% GPU work \(50:1, Fire: .* ran for the first time and took 30.0 ms"
        )
        self.assertEqual(causes[71], "100% waiting")

    def test_a_background_compile_is_a_cause_only_if_the_frame_needed_it(self):
        game = Game()
        for frame, shaders in [(20, "vs=01"), (40, "vs=02"), (60, NEW)]:
            game.event(frame, "compile", "vkCreateGraphicsPipelines", 30, OTHER, shaders=shaders)
        game.add(40, duration=30)
        game.add(60, duration=30)
        game.frames[60] = [*game.frames[60], draw("Fire", 0, shaders=NEW)]
        self.assertEqual(
            self.causes(game),
            {
                40: "100% the program sleeping or blocked",
                60: f"100% compiling (vkCreateGraphicsPipelines {NEW}, on another thread)",
            },
        )

    def test_what_ran_in_skipped_frames_is_not_new(self):
        game = Game(1200)
        game.event(1140, "compile", "vkCreateGraphicsPipelines", 1, OTHER, shaders=NEW)
        for frame, shaders in [(5, "vs=01"), (1130, "vs=01"), (1160, NEW)]:
            game.add(frame, duration=30, wait=30, gpu=30)
            game.frames[frame] = [*game.frames[frame], draw("Fire", 30 * MS, shaders=shaders)]
        rows = section(self.text_of(game.capture(), "--frames", "1100-"), "Stutters")[1:]
        self.assertEqual({row[0]: "first time" in row[-1] for row in rows}, {"1130": False, "1160": True})

    def test_pipelines_made_during_play_are_listed(self):
        game = Game()
        for frame, time, thread, shaders in [
            (0, 9, MAIN, "vs=00"),
            (5, 1, MAIN, "vs=01"),
            (9, 3, OTHER, NEW),
        ]:
            game.event(frame, "compile", "Make", time, thread, shaders=shaders)
        text = self.text_of(game.capture())
        self.assertEqual(
            section(text, "Pipelines to precompile")[2:],
            [["3.00 ms", "1", "9", "other", f"Make {NEW}"], ["1.00 ms", "1", "5", "frame's", "Make vs=01"]],
        )
        self.assertIn(["4.00 ms", "3.00 ms", "2", "1", "-", "compiles"], section(text, "Calls that held"))

    def test_a_program_that_only_submits_has_pipelines_to_precompile_too(self):
        capture = scene(None, Game().frames, frames_from="submit")
        capture.event(0, "compile", "Make", 0, 9 * MS, shaders=NEW)
        capture.event(23, "compile", "Make", 0, 3 * MS, shaders=NEW)
        text = self.text_of(capture)
        lines = section(text, "Pipelines to precompile")
        self.assertIn("1 compile in these frames took 3.00 ms", lines[0][0])
        self.assertEqual(lines[2:], [["3.00 ms", "1", "23", "frame's", f"Make {NEW}"]])
        self.assertEqual(section(text, "Calls that held")[1][:3], ["12.0 ms", "9.00 ms", "2"])

    def test_very_many_pipelines_keep_their_total(self):
        capture = Game(10).capture()
        for number in range(20_000):
            capture.event(5, "compile", "Make", 0, 1000, OTHER, shaders=f"vs={number}")
        self.assertIn("20000 compiles in these frames took 20.0 ms", self.text_of(capture))


class Phases(Reporting):
    LOADING = [draw("Logo", shaders="vs=10"), draw("Upload", 80 * MS, kind=3, shaders="", repeat=3)]
    MENU = [draw("Button", 1000, shaders="vs=20", repeat=6)]
    RACE = [draw(f"Kart {n}", shaders=f"vs=3{n}", repeat=10) for n in range(4)]

    def test_the_main_phase_is_chosen_by_what_frames_hold(self):
        race = [self.RACE] * 20 + [self.MENU] * 2 + [[*self.RACE, draw("Fire", shaders=NEW)]] * 18
        frames = [self.LOADING] * 10 + [self.MENU] * 200 + race + [self.MENU] * 30
        text = self.report(frames)
        self.assertEqual(
            [(row[0], row[-1]) for row in section(text, "Phases")[2:]],
            [("0-9", "loading"), ("10-209", "menu"), ("210-249", "play (this report)"), ("250-279", "menu")],
        )
        self.assertIn("40 frames (210-249)", text)
        self.assertIn("--frames chooses another, as in --frames 0-9", text)
        self.assertNotIn("Upload", "".join(row[-1] for row in section(text, "Costliest draws")))
        self.assertIn("Upload", section(self.report(frames, "--frames", "0-9"), "Costliest draws")[1][-1])

    def test_the_slow_first_frame_of_play_is_left_out_and_explained(self):
        frames = [self.MENU] * 10 + [self.RACE] * 30
        slow = {"duration": 4041 * MS, "cpu": 4000 * MS, "thread": MAIN}
        text = self.report(frames, timing=lambda n: slow if n == 10 else {"cpu": 1, "thread": MAIN})
        self.assertIn("Its warm-up is left out: the first frame, 4.04 s. --frames 10- includes it.", text)
        self.assertIn("100% the program's own CPU time", section(text, "The capture's slowest frame")[0][0])

    def test_frames_that_take_turns_are_one_phase(self):
        text = self.report([self.MENU, self.RACE] * 20, timing=lambda _: {"duration": 50 * MS})
        self.assertIn("39 frames (1-39)", text)
        self.assertNotIn("Phases", text)


if __name__ == "__main__":
    harness.main()
