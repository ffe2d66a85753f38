"""drawmeter decode on i915-perf-recorder files, and drawmeter doctor on the fake GPU."""

import csv
import io
import os
import shutil
from pathlib import Path

import harness
from i915_recordings import CLOCKS, SAMPLES, correlation, header, record, sample


class Decode(harness.Test):
    def decode(self, content, **options):
        path = self.directory / "a recording"
        path.write_bytes(content)
        result = self.drawmeter("decode", path, XDG_DATA_HOME=self.directory, **options)
        return list(csv.DictReader(io.StringIO(result.stdout))), result.stderr

    def test_each_pair_is_a_row_across_wraps(self):
        rows, warnings = self.decode(header() + SAMPLES + correlation(9))
        self.assertEqual((len(rows), warnings), (3, ""))
        for step, row in enumerate(rows):
            expected = {
                "begin_ns": step * 10**6,
                "end_ns": (step + 1) * 10**6,
                "status": 0,
                "oa.GpuTime": 10**6,
                "gpu.cycles": CLOCKS,
                "oa.AvgGpuCoreFrequency": CLOCKS * 1000,
                "oa.VsThreads": 500,
                "oa.SamplerTexels": 4 * 3200,
                "oa.GtiWriteThroughput": 32 * 4600,
                "oa.XveActive": 1100 // 128 * 100 / CLOCKS,
                "oa.SamplersBusy": 6300 * 100 / CLOCKS,
            }
            self.assertEqual({name: float(row[name]) for name in expected}, expected)

    def test_the_pci_id_chooses_the_chip_and_the_topology_the_counters(self):
        # With 64 EUs left this is still GT3, which alone has sets for a second slice.
        (whole, *_), _ = self.decode(header() + SAMPLES)
        (fused, *_), _ = self.decode(header(cores=0b11011000) + SAMPLES)
        self.assertEqual(set(whole) - set(fused), {"oa.SamplersBusy", "oa.SamplerBottleneck"})
        self.assertEqual(float(fused["oa.XveActive"]), 1100 // 64 * 100 / CLOCKS)

    def test_igt_records_arrow_lake_with_meteor_lake_s_sets(self):
        self.assertEqual(self.decode(header(pci_id=0x7D51) + SAMPLES), self.decode(header() + SAMPLES))

    def test_a_differing_definition_has_its_long_id(self):
        (row, *_), _ = self.decode(header("ComputeBasic") + SAMPLES)
        self.assertEqual(float(row["oa.ComputeBasic.XveFpuEmActive"]), 1600 // 128 * 100 / CLOCKS)
        self.assertEqual(row["oa.VsThreads"], "500")

    def test_intels_reader_agrees(self):
        self.need(shutil.which("i915-perf-reader"), "intel-gpu-tools is not installed")
        (row,), _ = self.decode(header("TestOa") + sample(2) + sample(3) + correlation(9))
        printed = self.run_program("i915-perf-reader", "-c", "all", self.directory / "a recording").stdout
        for symbol in ("GpuTime", "GpuCoreClocks", "Counter0", "Counter9"):
            self.assertIn(f" {symbol}: {row['oa.' + symbol]}\n", printed)

    def test_an_imported_chip(self):
        vendor = harness.SHARED / "data/intel/igt-i915/oa-hsw.xml"
        self.need(vendor.exists(), "the vendor files are absent")
        content = header(pci_id=0x0412, report_format=5) + SAMPLES
        self.assertIn("drawmeter import oa-hsw.xml", self.decode(content, status=2)[1])
        self.drawmeter("import", vendor, XDG_DATA_HOME=self.directory)
        # A5, which is word 8.
        self.assertEqual([row["oa.VsThreads"] for row in self.decode(content)[0]], ["800"] * 3)

    def test_a_chip_that_is_known_only_from_its_import(self):
        vendor = harness.SHARED / "data/intel/mtl-2022/oa-mtlgt3.xml"
        self.need(vendor.exists(), "the vendor files are absent")
        newer = self.directory / "newer.xml"
        newer.write_text(vendor.read_text().replace('chipset="MTLGT3"', 'chipset="NEWER"'))
        content = header(pci_id=0xFFF2) + SAMPLES
        self.assertIn("--pci-ids", self.decode(content, status=2)[1])
        self.assertIn("b080", self.drawmeter("import", "--pci-ids", "fff2,", newer, status=2).stderr)
        for options in (["--pci-ids", "0xfff0 FFF1-fff3"], []):
            self.drawmeter("import", *options, newer, XDG_DATA_HOME=self.directory)
            # A1, which is word 5.
            self.assertEqual([row["oa.VsThreads"] for row in self.decode(content)[0]], ["500"] * 3)

    def test_a_loss_flags_its_row(self):
        for kind in (2, 3):
            rows, _ = self.decode(header() + sample(0) + sample(1) + record(kind) + sample(3) + sample(4))
            self.assertEqual([row["status"] for row in rows], ["0", "4", "0"])

    def test_a_cut_file_decodes_up_to_the_cut(self):
        whole, _ = self.decode(header() + SAMPLES)
        for missing in (1, 256, 260):
            rows, warnings = self.decode((header() + SAMPLES)[:-missing])
            self.assertEqual(rows, whole[:2])
            self.assertIn(f"cut short; the samples before byte {len(header()) + 3 * 264}", warnings)

    def test_bad_files_name_their_cause(self):
        damaged_topology = bytearray(header())
        damaged_topology[16 + 344 + 8 + 12] = 200
        cases = {
            "it is empty": b"",
            "not an i915-perf-recorder file": b"frame,kind\n",
            "version 2": header(version=2),
            "cut short before": header()[:100],
            "PCI ID 1234": header(pci_id=0x1234),
            'set "Absent"': header("Absent"),
            "format 13": header(report_format=13),
            "0 Hz": header(hertz=0),
            "topology is damaged": bytes(damaged_topology),
            "sample comes before": header()[:16] + SAMPLES,
            "sample has 64 bytes": header() + record(1, bytes(64)),
            f"at byte {len(header())}: a record cannot have 0 bytes": header() + bytes(8),
            "second GPU": header() + header(),
        }
        for cause, content in cases.items():
            with self.subTest(cause):
                errors = self.decode(content, status=2)[1]
                self.assertIn(cause, errors)
                self.assertIn("a recording", errors)
        self.assertIn("No such file", self.drawmeter("decode", "absent", status=2).stderr)
        self.assertIn("Is a directory", self.drawmeter("decode", ".", status=2).stderr)


class Doctor(harness.Test):
    def doctor(self, gpu, **environment):
        manifest = Path(os.environ["DM_TEST_ANV"])
        self.need(manifest.exists(), "scripts/fetch_anv has not unpacked ANV from backports")
        preload = f"{os.environ.get('LD_PRELOAD', '')} {harness.BUILD}/tests/oa/libfake_intel.so"
        return self.drawmeter(
            "doctor", DM_TEST_GPU=gpu, LD_PRELOAD=preload, VK_ICD_FILENAMES=manifest, **environment
        ).stdout

    def test_it_names_the_route(self):
        self.assertRegex(
            self.doctor("i915 7d55"), "ok +oa: 251 sets for mtlgt3 on i915, by the snapshot route"
        )
        self.assertIn("by the stream route", self.doctor("i915 7d55", DRAWMETER_OA_ROUTE="stream"))
        self.assertIn("left to the driver", self.doctor("i915 7d55", DRAWMETER_OA_ROUTE="driver"))

    def test_arrow_lake_needs_its_own_file(self):
        home = {"XDG_DATA_HOME": self.directory}
        fix = (
            "no table for arlgt1\n +fix: drawmeter import oa-arlgt1.xml, from src/intel/perf in Mesa's source"
        )
        self.assertRegex(self.doctor("i915 7d67", **home), fix)
        vendor = harness.SHARED / "data/intel/mesa/oa-arlgt1.xml"
        self.need(vendor.exists(), "the vendor files are absent")
        self.drawmeter("import", vendor, **home)
        self.assertRegex(self.doctor("i915 7d67", **home), r"ok +oa: \d+ sets for arlgt1")

    def test_it_gives_the_sysctl_once(self):
        self.assertEqual(
            self.doctor("i915 7d55 paranoid").count("fix: sudo sysctl dev.i915.perf_stream_paranoid=0"), 1
        )


if __name__ == "__main__":
    harness.main()
