"""Raw recordings: saved by a stream, decoded where there is neither the hardware nor its table."""

import shutil

from harness import SOURCE, main
from pmu_machine import SHARED_WITH_OTHERS, MachineTest, rows_of, step

# Every Tiger Lake counter, over the fake kernel.
VERSION_1 = SOURCE / "tests/pmu/version-1.dmsamples"


class SamplesTest(MachineTest):
    def decode(self, content, **options):
        path = self.directory / "changed"
        path.write_bytes(content)
        return self.drawmeter("decode", path, **options)

    def test_version_1_stays_readable(self):
        rows = rows_of(self.drawmeter("decode", VERSION_1).stdout)
        self.assertGreaterEqual(len(rows), 3)
        for row, following in zip(rows, rows[1:]):
            self.assertEqual(row["end_ns"], following["begin_ns"])
            self.assertEqual(int(row["status"]), SHARED_WITH_OTHERS)
            self.assertEqual(int(row["pmu.dram.bytes_read"]), 2 * 64 * step(0xFF, 0x20))

    def test_an_imported_table_is_not_needed(self):
        self.environment["PERF_CPUID"] = "Maker-1-2"
        self.add_pmu("uncore_box")
        events = [{"EventName": "A", "EventCode": "0x5", "Unit": "box", "ScaleUnit": "32Bytes"}]
        self.drawmeter("import", "--cpu", "Maker-1-2", self.write("events.json", events))
        [path] = self.record("pmu.A")
        shutil.rmtree(self.directory / "sys")
        shutil.rmtree(self.directory / "data")
        rows = rows_of(self.drawmeter("decode", path).stdout)
        self.assertEqual({int(row["pmu.A"]) for row in rows}, {32 * step(5)})

    def test_the_layer_saves_a_file_per_source_and_pass(self):
        self.be_haswell()
        folder = self.directory / "new/folder"
        values = self.query("cpu.time pmu.UNC_Q_DIRECT2CORE.*", DRAWMETER_SAVE_SAMPLES=folder)
        decoded = {path.name: rows_of(self.drawmeter("decode", path).stdout) for path in folder.iterdir()}
        self.assertEqual(sorted(name[:3] for name in decoded), ["cpu", "pmu", "pmu"])
        times = [int(row["cpu.time"]) for rows in decoded.values() for row in rows if "cpu.time" in row]
        self.assertGreaterEqual(sum(times), values["cpu.time"])
        successes = {row.get("pmu.UNC_Q_DIRECT2CORE.SUCCESS_RBT_HIT") for r in decoded.values() for row in r}
        self.assertEqual(successes, {None, str(4 * step(0x13, 1))})

    def test_a_folder_that_cannot_be_written_costs_only_the_recording(self):
        values = self.query("cpu.time", DRAWMETER_SAVE_SAMPLES=self.write("file", "") / "folder")
        self.assertGreater(values["cpu.time"], 0)
        self.assertRegex(self.complaints, "cannot save raw samples in .*: Not a directory")

    def test_a_cut_file_gives_what_is_whole(self):
        content = VERSION_1.read_bytes()
        whole, cut = self.decode(content), self.decode(content[:-3])
        self.assertIn("cut short", cut.stderr)
        self.assertEqual(cut.stdout.splitlines(), whole.stdout.splitlines()[:-1])
        self.assertIn("cut short", self.decode(content[:40], status=2).stderr)

    def test_damage_and_later_versions_are_refused(self):
        content = VERSION_1.read_bytes()
        for place, reason in (
            (8, "format version 3"),
            (40, "description"),
            (len(content) - 2, "samples at byte"),
        ):
            changed = bytearray(content)
            changed[place] ^= 2
            self.assertRegex(self.decode(changed, status=2).stderr, f"changed.*{reason}")


if __name__ == "__main__":
    main()
