"""The PMU and CPU sources: what they open, and what comes out through the extension and through capture."""

import math
import re

from harness import SHARED, main
from pmu_machine import (
    INTERPOLATED,
    INVALID,
    PARTIAL,
    SHARED_WITH_OTHERS,
    SOFTWARE_TYPE,
    XE_TYPE,
    MachineTest,
    rows_of,
    step,
)

READS, WRITES = step(0xFF, 0x20), step(0xFF, 0x30)


class BuiltInTest(MachineTest):
    def assert_encodings(self, file, count):
        path = SHARED / "data/pmu/expected" / file
        self.need(path.exists(), "the encodings that perf gave are absent")
        expected = {r["event"]: {(r["pmu"], int(r["config"], 16), 0)} for r in rows_of(path.read_text())}
        self.assertEqual(len(expected), count)
        self.assertEqual(self.encodings("pmu.[UQ]*"), expected)

    def test_qpi_encodings(self):
        self.be_haswell(boxes=0)
        self.add_pmu("uncore_qpi", formats={"event": "config:0-7,21", "umask": "config:8-15"})
        self.assert_encodings("haswellx-qpi-config.csv", 151)

    def test_tiger_lake_encodings(self):
        self.be_tiger_lake()
        self.assert_encodings("tigerlake-config.csv", 7)

    def test_another_model_gets_no_table(self):
        self.be_haswell()
        self.assertEqual(len(self.listed("pmu.*")), 154)
        for cpu in "GenuineIntel-6-4F-1", "GenuineIntel-6-3-F", "GenuineIntel-6-3F0-2":
            self.assertEqual(self.listed("pmu.*", PERF_CPUID=cpu), {})

    def test_qpi_events_take_38_passes_of_four(self):
        self.be_haswell(boxes=1, cpus="0")
        output = self.opened("pmu.[UQ]*")
        self.assertNotIn("refused", output)
        self.assertEqual(output.count("pass"), math.ceil(149 / 4))
        self.assertEqual(len(set(re.findall("open .*", output))), 149)

    def test_boxes_and_packages_are_summed_and_scaled(self):
        self.be_haswell()
        row = self.sample("pmu.@(UNC_Q_CLOCKTICKS|qpi.tx_data_bandwidth)")
        self.assertEqual(row["UNC_Q_CLOCKTICKS"], 4 * step(0x14))
        self.assertEqual(row["UNC_Q_TxL_FLITS_G0.DATA"], 4 * 8 * step(0, 2))
        self.assertAlmostEqual(row["qpi.tx_data_bandwidth"] * row["seconds"] / (4 * 8 * step(0, 2)), 1)
        self.assertEqual(row["status"], SHARED_WITH_OTHERS)

    def test_free_running_counters_share_one_pass(self):
        self.be_tiger_lake()
        row = self.sample("pmu.*")
        self.assertEqual(row["UNC_MC1_WRCAS_COUNT_FREERUN"], WRITES)
        self.assertEqual((row["dram.bytes_read"], row["dram.bytes_written"]), (128 * READS, 128 * WRITES))
        self.assertAlmostEqual(row["dram.bandwidth"] * row["seconds"] / (128 * (READS + WRITES)), 1)

    def test_a_multiplexed_count_is_flagged_and_not_scaled_up(self):
        self.be_tiger_lake()
        row = self.sample("pmu.*", DM_TEST_PERF="multiplex")
        self.assertEqual(row["status"], PARTIAL | SHARED_WITH_OTHERS)
        self.assertEqual(row["UNC_MC0_RDCAS_COUNT_FREERUN"], READS / 2)
        self.assertTrue(math.isnan(row["dram.bandwidth"]))


class DiscoveryTest(MachineTest):
    def test_memory_controllers_and_energy(self):
        reads = {
            "data_read": "event=0xff,umask=0x20",
            "data_read.scale": "6.103515625e-5",
            "data_read.unit": "MiB",
        }
        energy = {
            "energy-gpu": "event=0x04",
            "energy-gpu.scale": "2.3283064365386962890625e-10",
            "energy-gpu.unit": "Joules",
        }
        for box in 0, 1:
            self.add_pmu(f"uncore_imc_free_running_{box}", events=reads)
        self.add_pmu("power", cpus="0,8", events=energy)
        self.assertEqual(
            {name: (c["unit"], c["type"]) for name, c in self.listed("pmu.*").items()},
            {
                "pmu.uncore_imc_free_running.data_read": ("bytes", "uint64"),
                "pmu.power.energy-gpu": ("joules", "float64"),
            },
        )
        row = self.sample("pmu.*")
        self.assertEqual(row["uncore_imc_free_running.data_read"], 2 * 64 * READS)
        self.assertEqual(row["power.energy-gpu"], 2 * step(4) / 2**32)

    def test_i915(self):
        events = {
            "bcs0-busy": "config=0x1000",
            "bcs0-busy.unit": "ns",
            "actual-frequency": "config=0x100000",
            "actual-frequency.unit": "M",
        }
        self.add_pmu("i915", formats={"i915_eventid": "config:0-20"}, events=events)
        self.assertEqual(self.encodings()["i915.actual-frequency"], {("i915", 0x100000, 0)})
        row = self.sample("pmu.*")
        self.assertEqual(
            (row["i915.bcs0-busy"], row["i915.actual-frequency"]), (step(0, 0x10), step(0) * 1e6)
        )
        # The frequency steps every 5 ms, however often it is sampled.
        statuses = self.opened("pmu.*", "status")
        self.assertIn(f"pmu.i915.actual-frequency {INTERPOLATED}\n", statuses)
        self.assertIn("pmu.i915.bcs0-busy 0\n", statuses)

    def test_xe_lists_the_engines_that_open(self):
        name = "xe_0000_03_00.0"
        formats = {
            "event": "config:0-11",
            "engine_instance": "config:12-19",
            "engine_class": "config:20-27",
            "gt": "config:60-63",
        }
        events = {
            "engine-active-ticks": "event=0x02",
            "gt-actual-frequency": "event=0x04",
            "gt-actual-frequency.unit": "MHz",
        }
        self.add_pmu(name, kind=XE_TYPE, formats=formats, events=events)
        configs = {
            "rcs0.engine-active-ticks": 2,
            "vcs0.engine-active-ticks": 0x200002,
            "vcs1.engine-active-ticks": 0x201002,
            "gt-actual-frequency": 4,
        }
        self.assertEqual(self.encodings(), {f"{name}.gt0.{e}": {(name, c, 0)} for e, c in configs.items()})
        row = self.sample("pmu.*")
        self.assertAlmostEqual(row[f"{name}.gt0.gt-actual-frequency"] / row["seconds"] / 1e6 / step(4), 1)


class FrontEndTest(MachineTest):
    def be_real_clock(self):
        """Two boxes whose event 0 is the kernel's cpu-clock, which counts nanoseconds."""
        formats = {"event": "config:0-7,21", "umask": "config1:0-7"}
        self.be_haswell(cpus="0", kind=SOFTWARE_TYPE, formats=formats)
        del self.environment["LD_PRELOAD"]
        self.need("not allow system-wide" not in self.drawmeter("doctor").stdout, "it needs CAP_PERFMON")

    def test_real_reads_through_the_extension(self):
        self.be_real_clock()
        values = self.query("status gpu.time pmu.QPI_DATA_BANDWIDTH_TX pmu.qpi.tx_data_bandwidth", 40)
        self.assertAlmostEqual(values["pmu.QPI_DATA_BANDWIDTH_TX"] / values["gpu.time"], 2 * 8, delta=3)
        self.assertAlmostEqual(values["pmu.qpi.tx_data_bandwidth"] / 1e9, 2 * 8, delta=3)
        self.assertEqual(int(values["status"]) & ~INTERPOLATED, SHARED_WITH_OTHERS)

    def test_events_that_the_real_kernel_refuses_are_not_listed(self):
        self.be_real_clock()
        listed = self.listed("pmu.*")
        self.assertIn("pmu.UNC_Q_TxL_FLITS_G0.DATA", listed)
        self.assertNotIn("pmu.UNC_Q_VNA_CREDIT_RETURNS", listed)

    def test_real_reads_through_capture(self):
        self.be_real_clock()
        rows = self.capture("status,gpu.time,pmu.QPI_DATA_BANDWIDTH_TX", 40)
        self.assertEqual(len(rows), 40)
        sent, time = (sum(int(r[name]) for r in rows) for name in ("pmu.QPI_DATA_BANDWIDTH_TX", "gpu.time"))
        self.assertAlmostEqual(sent / time, 2 * 8, delta=3)

    def test_one_query_spans_passes_and_sources(self):
        self.be_haswell()
        values = self.query("status cs.invocations cpu.time pmu.UNC_Q_DIRECT2CORE.*")
        self.assertEqual((values["passes"], values["cs.invocations"]), (2, 4000 * 64))
        self.assertEqual(int(values["status"]) & ~INTERPOLATED, SHARED_WITH_OTHERS)
        self.assertEqual(len(values), 12)
        self.assertGreater(min(values.values()), 0)

    def test_known_ratio_through_both(self):
        self.be_tiger_lake()
        for values in self.query("pmu.*"), self.capture("pmu.*")[0]:
            ratio = float(values["pmu.dram.bytes_written"]) / float(values["pmu.dram.bytes_read"])
            self.assertAlmostEqual(ratio, WRITES / READS, places=3)

    def test_nothing_is_opened_unless_selected(self):
        self.be_tiger_lake()
        result = self.drawmeter("list", "pmu.*", DM_TEST_PERF="log")
        self.assertIn("pmu.dram.bandwidth", result.stdout)
        self.assertNotRegex(result.stdout, r"open \d")
        self.query("gpu.time cmd.*", DRAWMETER_SAVE_SAMPLES=self.directory / "saved")
        self.assertFalse((self.directory / "saved").exists())

    def test_without_permission_the_rest_works(self):
        self.be_tiger_lake()
        self.environment["DM_TEST_PERF"] = "deny"
        values = self.query("cs.invocations cpu.* pmu.*")
        self.assertEqual(set(values), {"passes", "cs.invocations", "cpu.time", "cpu.cores_used"})
        self.assertEqual(values["cs.invocations"], 4000 * 64)
        self.assertGreater(values["cpu.time"], 0)
        self.assertNotIn("drawmeter", self.complaints.lower())
        report = self.drawmeter("doctor").stdout
        self.assertRegex(report, r"no +pmu: .*\n +fix: .*perf_event_paranoid=0.*ambient.*setcap would hide")
        self.assertRegex(report, r"no +cpu: .*\n +fix: .*perf_event_paranoid=2")

    def test_a_busy_or_vanished_pmu_sets_status(self):
        self.be_tiger_lake()
        for mode in "vanish", "busy":
            values = self.query("status cs.invocations pmu.*", DM_TEST_PERF=mode)
            self.assertTrue(int(values["status"]) & INVALID, mode)
            self.assertEqual(values["cs.invocations"], 4000 * 64)
            self.assertTrue(math.isnan(values["pmu.dram.bandwidth"]))
        self.assertIn("cannot open an event of uncore_arb on CPU 0: Device or resource busy", self.complaints)


if __name__ == "__main__":
    main()
