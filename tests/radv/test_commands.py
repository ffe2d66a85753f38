"""The drawmeter command on real RADV. fake.h says what its counters should read."""

import csv
import io

import harness

CUBE_VERTICES = 36
BYTES_READ = (0x63 * 32 + 0x64 * 64 + 0x65 * 96 + 0x66 * 128) * 4
BYTES_WRITTEN = (0x53 * 32 + 0x55 * 64) * 4


class Commands(harness.Test):
    def test_vkcube_has_every_counter_though_it_records_once(self):
        self.need_plain_build()
        self.need_programs("vkcube", "xvfb-run")
        counters = "gpu.cycles,memory.*,driver.VALU Instructions"
        run = (harness.DRAWMETER, "run", "--counters", counters, "-o", "cube.dmc")
        result = self.run_program("xvfb-run", "-a", *run, "--", "vkcube", "--c", "12", "--validate")
        self.assertNotIn("VUID", result.stdout + result.stderr)
        exported = self.drawmeter("export", "--format", "csv", "cube.dmc").stdout
        draws = [row for row in csv.DictReader(io.StringIO(exported)) if row["kind"] == "draw"]
        self.assertEqual((len(draws), {row["status"] for row in draws}), (12, {"0"}))
        expected = {
            "gpu.cycles": 2,
            "driver.VALU Instructions": 0x40,
            "memory.bytes_read": BYTES_READ,
            "memory.bytes_written": BYTES_WRITTEN,
        }
        for name, per_vertex in expected.items():
            self.assertEqual(
                {float(row[name]) for row in draws if row[name]}, {per_vertex * CUBE_VERTICES}, name
            )

    def test_doctor_says_why_the_lock_is_refused(self):
        self.assertRegex(self.drawmeter("doctor").stdout, r"ok +profiling lock")
        busy = self.drawmeter("doctor", DM_TEST_AMD_BUSY=1).stdout
        self.assertRegex(busy, r"no +profiling lock: .*refused.*\n +fix: .*other profiler")


if __name__ == "__main__":
    harness.main()
