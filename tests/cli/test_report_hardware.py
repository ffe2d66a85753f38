"""What the report makes of compiler statistics, sensors and hardware counters."""

import harness
from capture_files import COUNT, NANOSECONDS, RATIO
from report_scenes import MS, Reporting, draw, scene, section


class Hardware(Reporting):
    def test_only_costly_shaders_get_findings_from_the_compiler(self):
        frame = [draw("", 6 * MS, shaders="fs=01"), draw("", 3 * MS, shaders="fs=02", pipeline="water")]
        frame += [draw("", MS - 1000, shaders="fs=03"), draw("", 1000, shaders="fs=04")]
        capture = scene(None, [frame])
        for shaders, *values in [
            ("fs=04", 256, 9, 1),
            ("fs=03", 24, 0, 16),
            ("fs=02", 200, 0, 4),
            ("fs=01", 64, 12, 8),
        ]:
            for name, value in zip(("registers", "spills", "occupancy"), values):
                capture.statistic(shaders, "fs", name.upper(), value, name)
        capture.statistic("fs=01", "fs", "Hash", 1234)
        text = self.text_of(capture)
        self.assertEqual(
            section(text, "Finding: register spills")[3:], [["60.0%", "64", "12", "8", "fs", "fs=01"]]
        )
        self.assertEqual([row[-1] for row in section(text, "Finding: low occupancy")[3:]], ['"water" fs=02'])
        self.assertEqual(
            [row[1] for row in section(text, "Compiler statistics")], ["registers", "64", "200", "24", "256"]
        )

    def test_throttling_is_said_only_when_a_sensor_tells(self):
        def report(masks):
            capture = scene(None, [[draw("Sky")]] * 5)
            for frame, clock in enumerate([9e9, 1.6e9, 1.6e9, 0.8e9, 0.8e9]):
                capture.sensor(frame, "sensor.gpu_clock", clock)
            for frame, mask in enumerate(masks):
                capture.sensor(frame, "sensor.throttled", mask)
            return self.text_of(capture)

        text = report([4, 0, 0, 1, 2])
        self.assertIn("throttled in 2 of 4 frames, within frames 3-4, for power and temperature.", text)
        self.assertIn(['The GPU throttled in 50.0% of the frames: see "Sensors".'], section(text, "Summary"))
        self.assertIn(["800 MHz", "1.20 GHz", "1.60 GHz", "sensor.gpu_clock"], section(text, "Sensors"))
        self.assertIn("did not throttle", report([0] * 5))
        self.assertIn("Whether the GPU throttled is not known", report([]))

    def test_without_times_cycles_rank_the_work(self):
        frame = [([900, 10], {"name": "Wide"}), ([100, 30], {"name": "Deep"})]
        text = self.report([frame], columns=[("fs.invocations", COUNT), ("gpu.cycles", COUNT)])
        rows = section(text, "Costliest draws")[2:]
        self.assertEqual([(row[0], row[-1]) for row in rows], [("75.0%", "Deep"), ("25.0%", "Wide")])

    def test_what_bounds_a_draw(self):
        traffic = [("gpu.cycles", COUNT), ("memory.bytes_read", COUNT)]
        bounds = ["arithmetic", "memory", "too little work in flight", "unclear"]
        for columns, draws in [
            (
                [("driver.VALU Busy", RATIO), ("driver.Waves", COUNT), *traffic],
                [(90, 5000, 100, 100), (20, 5000, 100, 4000), (5, 8, 100, 100), (20, 5000, 100, 100)],
            ),
            (
                [("shader.busy", RATIO), ("oa.XveStall", RATIO), ("oa.XveThreadOccupancy", RATIO)],
                [(85, 10, 90), (20, 75, 90), (10, 60, 12), (45, 30, 80)],
            ),
            (
                [("shader.busy", RATIO), *traffic],
                [(95, 100, 50), (40, 100, 1200), (10, 100, 50), (50, 100, 300)],
            ),
        ]:
            frame = [([(9 - n) * MS, *values], {"name": f"Draw{n}"}) for n, values in enumerate(draws)]
            text = self.report([frame], columns=[("gpu.time", NANOSECONDS), *columns])
            self.assertEqual([row[-2] for row in section(text, "What bounds")[1:]], bounds)
        self.assertNotIn("What bounds", self.report([[draw("Sky")]]))


if __name__ == "__main__":
    harness.main()
