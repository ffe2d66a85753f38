"""The Mali source over fake kernels: through the extension, capture, recordings and doctor."""

import csv
import errno
import math

import harness
import mali_support as mali
from mali_support import INVALID, KINSTR, LOST, PANFROST, PARTIAL, SHARED, T604, T628, VINSTR, burst

T620 = {"gpu_id": 0x06200010, "v4": 1, "cores": 0x7}
G52 = {"gpu_id": 0x72120000, "cores": 0x2D, "slices": 3, "bus_log2": 8}
G52_FILE = """<metrics id="TGOx">
  <category name="Job Manager"><event offset="6" counter="GPU_ACTIVE"/></category>
  <category name="Tiler"><event offset="4" counter="TILER_ACTIVE"/></category>
  <category name="Memory System">
    <event offset="32" counter="L2_EXT_READ_BEATS"/><event offset="47" counter="L2_EXT_WRITE_BEATS"/>
  </category>
  <category name="Shader Core">
    <event offset="4" counter="FRAG_ACTIVE"/><event offset="26" counter="EXEC_CORE_ACTIVE"/>
    <event offset="63" counter="LAST"/><event offset="100" counter="HIGH"/>
  </category>
</metrics>"""
PANVK = PANFROST | {"no_timestamps": 1}
INTERFACES = {"panfrost": PANFROST, "vinstr": VINSTR, "kinstr_prfcnt": KINSTR}


def read_rows(text):
    return list(csv.DictReader(text.splitlines()))


def expected_on_g52():
    active = burst(G52, "jm", 6)
    return {
        "status": SHARED,
        "gpu.cycles": active,
        "shader.busy": burst(G52, "shader", 26) / 4 / active * 100,
        "memory.bytes_read": burst(G52, "l2", 32) * 32,
        "memory.bytes_written": burst(G52, "l2", 47) * 32,
        "mali.tiler.TILER_ACTIVE": burst(G52, "tiler", 4),
        "mali.shader.LAST": 4 * 0xF0000000 + 0 + 2 + 3 + 5,
    }


class WithG52(mali.Test):
    def setUp(self):
        super().setUp()
        (self.directory / "G52.xml").write_text(G52_FILE)
        self.load("G52.xml")


class Values(WithG52):
    def test_every_t6xx_counter_reads_its_slot(self):
        self.need_data()
        with (mali.DATA / "hwcpipe-1/t6xx-name-map.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["live"] == "1"]
        self.assertEqual(len(rows), 184)
        for gpu in (T604 | PANFROST, T628 | PANFROST, T604 | VINSTR, T628 | VINSTR):
            with self.subTest(gpu):
                expected = {
                    f"mali.{row['block']}.{row['gator_name']}": burst(gpu, row["block"], int(row["index"]))
                    for row in rows
                }
                self.assert_values(self.measure(gpu, expected), expected | {"status": SHARED})

    def test_t6xx_derived_metrics(self):
        def ratio(block, top, *bottom, bottom_block=None):
            return burst(T628, block, top) / sum(burst(T628, bottom_block or block, slot) for slot in bottom)

        percentages = {
            "FRAGMENT_UTILISATION": ratio("jm", 10, 6),
            "VERTEX_UTILISATION": ratio("jm", 18, 6),
            "TILER_UTILISATION": ratio("tiler", 45, 6, bottom_block="jm") / 2,
            "ARITHMETIC_UTILISATION": ratio("shader", 27, 26),
            "LOAD_STORE_UTILISATION": ratio("shader", 32, 26),
            "TEXTURE_UTILISATION": ratio("shader", 42, 26),
            "VISIBLE_PRIMITIVE_RATE": ratio("tiler", 13, 13, 14, 15),
            "EARLY_ZS_TEST_RATE": ratio("shader", 15, 14),
            "EARLY_ZS_KILL_RATE": ratio("shader", 16, 14),
            "LATE_ZS_KILL_RATE": ratio("shader", 18, 17),
            "HELPER_THREAD_RATE": ratio("shader", 13, 12),
            "TILE_SKIP_RATE": ratio("shader", 21, 20),
            "VERTEX_CACHE_HIT_RATE": ratio("tiler", 9, 9, 10),
            "LOAD_HIT_RATE": ratio("shader", 48, 48, 49),
            "STORE_HIT_RATE": ratio("shader", 50, 50, 51),
            "L2_READ_HIT_RATE": ratio("l2", 37, 33),
            "L2_WRITE_HIT_RATE": ratio("l2", 43, 39),
        }
        expected = {f"mali.derived.{name}": value * 100 for name, value in percentages.items()} | {
            "mali.derived.CYCLES_PER_FRAGMENT": ratio("shader", 4, 12),
            "gpu.cycles": burst(T628, "jm", 6),
            "shader.busy": ratio("shader", 26, 6, bottom_block="jm") / 5 * 100,
            "memory.bytes_read": burst(T628, "l2", 31) * 16,
            "memory.bytes_written": burst(T628, "l2", 30) * 16,
        }
        values = self.measure(T628 | PANFROST, [*expected, "mali.derived.*_BANDWIDTH", "gpu.time"])
        self.assert_values(values, expected)
        for rate, total in (("READ", "read"), ("WRITE", "written")):
            moved = values[f"mali.derived.{rate}_BANDWIDTH"] * values["gpu.time"] / 1e9
            self.assertAlmostEqual(moved / expected[f"memory.bytes_{total}"], 1, places=3)

    def test_later_layout_with_holes_and_slices(self):
        csf = [{"kernel": "kbase", "csf": 1, "version": minor} for minor in (16, 17)]
        for kernel in (*INTERFACES.values(), *csf, PANFROST | {"no_node": 1}):
            with self.subTest(kernel):
                values = self.measure(G52 | kernel, list(expected_on_g52())[1:])
                self.assert_values(values, expected_on_g52())
                self.assertEqual(values["stderr"], "")

    def test_slots_beyond_the_hardware_are_not_listed(self):
        self.assertNotIn("mali.shader.HIGH", self.listed(G52 | KINSTR))
        values = self.measure(G52 | KINSTR | {"words": 128}, ["mali.shader.HIGH"])
        self.assertEqual(values["mali.shader.HIGH"], burst(G52, "shader", 100))

    def test_a_driver_without_timestamps_gets_host_times(self):
        values = self.measure(G52 | PANVK, list(expected_on_g52())[1:])
        self.assert_values(values, expected_on_g52())
        report = self.drawmeter("doctor", **self.machine(G52 | PANVK)).stdout
        self.assertIn("without timestamps, sampled counters cover whole submissions", report)

    def test_clock_from_devfreq(self):
        # kinstr_prfcnt's own cycle count covers only the burst, as if the GPU were powered down around it.
        for kernel in INTERFACES.values():
            self.assertFalse({"gpu.busy", "gpu.frequency"} & self.listed(T620 | kernel))
            values = self.measure(T620 | kernel, ["gpu.busy", "gpu.frequency", "gpu.time"], hertz=600_000_000)
            self.assertAlmostEqual(values["gpu.frequency"] / 600e6, 1, places=4)
            busy_cycles = values["gpu.busy"] / 100 * 0.6 * values["gpu.time"]
            self.assertAlmostEqual(busy_cycles / burst(T620, "jm", 6), 1, places=3)

    def test_nothing_starts_unless_selected(self):
        for kernel in INTERFACES.values():
            values = self.measure(G52 | kernel, ["gpu.time"], DM_TEST_NO_DUMPS=1)
            self.assert_values(values, {"starts": 0, "status": 0})


class Failures(WithG52):
    def test_saturation_is_partial_where_it_is_selected(self):
        for name, kernel in INTERFACES.items():
            with self.subTest(name):
                gpu = G52 | kernel | {"saturate": 1}
                self.assertEqual(self.measure(gpu, ["mali.shader.FRAG_ACTIVE"])["status"], SHARED | PARTIAL)
                self.assertEqual(self.measure(gpu, ["shader.busy"])["status"], SHARED)

    def test_busy_device(self):
        values = self.measure(G52 | PANFROST | {"busy": 1}, ["gpu.cycles", "gpu.time"], DM_TEST_NO_DUMPS=1)
        self.assertTrue(values["status"] & INVALID)
        self.assertGreater(values["gpu.time"], 0)
        self.assertIn("another profiler is using the counters", values["stderr"])

    def test_vanished_or_hung_device(self):
        for kernel in INTERFACES.values():
            for code in (errno.ENODEV, errno.ETIMEDOUT):
                with self.subTest(kernel, code=code):
                    values = self.measure(G52 | kernel | {"fail": code}, ["shader.busy"], DM_TEST_LAST_DUMP=1)
                    self.assertTrue(values["status"] & INVALID)
                    self.assertTrue(math.isnan(values["shader.busy"]))
                    self.assertEqual(values["stderr"].count("stopped answering"), 1)

    def test_sampling_goes_on_after_one_failure(self):
        for kernel in INTERFACES.values():
            values = self.measure(G52 | kernel | {"fail": errno.EINTR, "failures": 1}, ["gpu.cycles"])
            self.assertEqual(values["status"], SHARED | LOST)

    def test_sample_that_the_kernel_marks_as_failed(self):
        values = self.measure(G52 | KINSTR | {"error_sample": 1}, ["gpu.cycles"])
        self.assertEqual(values["status"], SHARED | INVALID)


class Capture(WithG52):
    def capture(self, gpu, counters, **environment):
        arguments = ("--per", "label", "--counters", counters, "-o", "out.capture", "--", mali.CLIENT)
        self.drawmeter("run", *arguments, **self.machine(gpu), **environment)
        rows = read_rows(self.drawmeter("export", "--format", "csv", "out.capture").stdout)
        self.assertEqual([row["name"] for row in rows], ["burst"])
        return rows[0]

    def test_known_values(self):
        for name, kernel in (INTERFACES | {"PanVK": PANVK}).items():
            with self.subTest(name):
                row = self.capture(G52 | kernel, "status,mali.*,gpu.cycles,shader.busy,memory.*")
                self.assert_values(
                    {key: mali.number(row[key]) for key in expected_on_g52()}, expected_on_g52()
                )

    def test_a_recording_decodes_without_the_gpu_or_its_table(self):
        expected = expected_on_g52()
        for name, kernel in INTERFACES.items():
            with self.subTest(name):
                self.measure(G52 | kernel, list(expected)[1:], DRAWMETER_SAVE_SAMPLES=self.directory / name)
                (recording,) = (self.directory / name).iterdir()
                rows = read_rows(self.drawmeter("decode", recording).stdout)
                (row,) = (row for row in rows if int(row["gpu.cycles"]))
                self.assertGreater(len(rows), 10)
                self.assert_values({key: mali.number(row[key]) for key in expected}, expected)

    def test_busy_and_vanished_devices(self):
        row = self.capture(G52 | PANFROST | {"busy": 1}, "status,mali.*", DM_TEST_NO_DUMPS=1)
        self.assertTrue(int(row["status"]) & INVALID)
        row = self.capture(G52 | KINSTR | {"fail": errno.ENODEV}, "status,mali.*", DM_TEST_LAST_DUMP=1)
        self.assertTrue(int(row["status"]) & INVALID)


class Doctor(mali.Test):
    def test_findings(self):
        cases = [
            (T628 | PANFROST, "ok   mali: product 0x620 through panfrost; shader cores: 5, L2 slices: 2"),
            (T604 | VINSTR, "ok   mali: product 0x600 through kbase vinstr"),
            (T628 | PANFROST, "gpu.busy and gpu.frequency are absent"),
            (T628 | PANFROST | {"stable": 1}, "echo 1 > /sys/module/panfrost/parameters/unstable_ioctls"),
            ({"kernel": "panthor"}, "the panthor kernel driver has no counter interface"),
            (G52 | KINSTR, "no table describes product 0x7002 through kbase kinstr_prfcnt"),
            (T628 | VINSTR | {"denied": 1}, "cannot open /dev/mali0: Permission denied"),
            ({"kernel": "legacy"}, "kbase release 21"),
            ({"kernel": "none"}, "neither /dev/mali0 nor a panfrost render node"),
        ]
        for gpu, finding in cases:
            with self.subTest(finding):
                report = self.drawmeter("doctor", **self.machine(gpu)).stdout
                self.assertIn(finding, report)
                listed = self.listed(gpu)
                self.assertIn("gpu.time", listed)
                self.assertEqual("gpu.cycles" in listed, "ok   mali" in report)

    def test_other_gpus_hear_nothing_of_mali(self):
        result = self.drawmeter("doctor")
        self.assertNotIn("mali:", result.stdout + result.stderr)


if __name__ == "__main__":
    harness.main()
