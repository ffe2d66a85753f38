"""drawmeter import and list --table, on Intel OA metric files."""

import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import harness
from harness import DRAWMETER, SHARED, SOURCE

INTEL = SHARED / "data/intel"
SAMPLE = (SOURCE / "tests/oa_tables/sample/oa-sample.xml").read_text(encoding="utf-8")
HARDWARE = {
    "gpu.cycles",
    "gpu.busy",
    "gpu.frequency",
    "shader.busy",
    "memory.bytes_read",
    "memory.bytes_written",
}


def line_of(text):
    return SAMPLE[: SAMPLE.index(text)].count("\n") + 1


class ImportTest(harness.Test):
    def setUp(self):
        super().setUp()
        self.home = self.directory / "data home"
        self.tables = self.home / "drawmeter/tables"

    def command(self, *arguments, **options):
        return self.drawmeter(*arguments, XDG_DATA_HOME=self.home, **options)

    def write(self, text, name="oa.xml", encoding="utf-8"):
        path = self.directory / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    def listing(self, table):
        return {
            entry["id"]: entry
            for entry in json.loads(self.command("list", "--json", "--table", table).stdout)
        }

    def stored(self):
        return {path.name: path.read_bytes() for path in self.tables.iterdir()}


class OwnFiles(ImportTest):
    def test_meteor_lake_is_built_in(self):
        for table in ("mtlgt2", "mtlgt3"):
            self.assertLessEqual(HARDWARE | {"oa.GpuTime", "oa.XveActive"}, set(self.listing(table)))

    def test_a_differing_definition_is_listed_under_its_long_id(self):
        self.command("import", self.write(SAMPLE))
        counters = self.listing("sample")
        self.assertEqual(
            {name for name in counters if name.startswith("oa.")},
            {"oa.GpuCoreClocks", "oa.EuActive", "oa.Reads", "oa.Extra.Reads", "oa.Idle"},
        )
        self.assertEqual(counters["oa.Reads"]["description"], "Bytes read.")
        self.assertEqual(counters["oa.EuActive"]["description"], 'Busy & "well" — 100 % at most.')

    def test_files_as_editors_save_them(self):
        self.command("import", self.write(SAMPLE))
        plain = self.stored()
        for text, encoding in [(SAMPLE.replace("\n", "\r\n"), "utf-8-sig"), (SAMPLE, "utf-16")]:
            shutil.rmtree(self.home)
            self.command("import", self.write(text, "metrics.txt", encoding))
            self.assertEqual(self.stored(), plain)

    def test_a_long_description_is_cut_between_characters(self):
        self.command("import", self.write(SAMPLE.replace("Bytes read.", "é" * 200)))
        self.assertEqual(self.listing("sample")["oa.Reads"]["description"], "é" * 127)

    def test_an_imported_set_replaces_a_built_in_one_and_removes_no_other(self):
        before = self.listing("mtlgt3")
        self.command("import", self.write(SAMPLE.replace("SAMPLE", "MTLGT3")))
        after = self.listing("mtlgt3")
        self.assertEqual(after["oa.GpuCoreClocks"]["description"], "Clock ticks.")
        sets = json.loads((SOURCE / "json/tables/oa/mtlgt3.json").read_text())["sets"]
        elsewhere = {key.partition("~")[0] for entry in sets[1:] for key in entry["counters"]}
        self.assertEqual(sets[0]["symbol"], "RenderBasic")
        self.assertLessEqual(elsewhere, set(after))
        only_in_replaced = {key.partition("~")[0] for key in sets[0]["counters"]} - elsewhere
        self.assertTrue(only_in_replaced & set(before))
        self.assertFalse(only_in_replaced & set(after))

    def test_a_later_import_adds_to_one_stored_by_the_first_release(self):
        shutil.copytree(SOURCE / "tests/oa_tables/format-1", self.home)
        later = (
            SAMPLE.replace('"Extra"', '"Another"')
            .replace("Bytes read.", "New.")
            .replace("B 1 READ", "B 3 READ")
        )
        self.command("import", self.write(later))
        counters = self.listing("sample")
        self.assertEqual(counters["oa.Reads"]["description"], "New.")
        self.assertLessEqual({"oa.Another.Reads", "oa.Extra.Reads"}, set(counters))
        stored = self.stored()
        self.command("import", self.write(later))
        self.assertEqual(self.stored(), stored)

    def test_imports_at_once_keep_every_set(self):
        files = [self.write(SAMPLE.replace('"Extra"', f'"Set{n}"'), f"{n}.xml") for n in range(6)]
        environment = {**os.environ, "XDG_DATA_HOME": str(self.home)}
        running = [
            subprocess.Popen([DRAWMETER, "import", path], env=environment, stdout=subprocess.DEVNULL)
            for path in files
        ]
        self.assertEqual([process.wait() for process in running], [0] * 6)
        self.assertLessEqual({f"oa.Set{n}.Reads" for n in range(6)}, set(self.listing("sample")))

    def test_tables_are_kept_apart_by_kernel_driver(self):
        self.command("import", self.write(SAMPLE))
        self.command("import", "--kernel", "xe", self.write(SAMPLE.replace("Bytes read.", "On xe.")))
        self.assertEqual(self.listing("sample")["oa.Reads"]["description"], "Bytes read.")
        self.assertEqual(self.listing("sample-xe")["oa.Reads"]["description"], "On xe.")
        self.assertIn("sample-xe:", self.command("import", self.write(SAMPLE, "oa-configs/oa.xml")).stdout)
        self.assertIn("i915 or xe", self.command("import", "--kernel", "amd", "oa.xml", status=2).stderr)

    def test_a_refusal_names_the_place_and_the_cause_and_changes_nothing(self):
        self.command("import", self.write(SAMPLE))
        stored = self.stored()
        good = self.write(SAMPLE.replace("SAMPLE", "OTHER"), "good.xml")
        reads = f'bad.xml:{line_of("Reads")}: set "Extra": counter "Reads": '
        for text, words in [
            (SAMPLE[: SAMPLE.index("GPU_CLOCK")], ["bad.xml:4:", "truncated", "<set> of line 3"]),
            (SAMPLE.replace("</metrics>", ""), ["bad.xml:", "truncated", "<metrics>"]),
            (SAMPLE.replace("</set>", "</sat>", 1), [f"bad.xml:{line_of('</set>')}:", "mismatched tag"]),
            ("<?xml version='1.0'?>\n<html><body/></html>", ["bad.xml:2:", "<html>", "Intel OA"]),
            ("", ["bad.xml", "empty"]),
            ('<metrics merge_md5=""/>', ["bad.xml:1:", "no <set>"]),
            (SAMPLE.replace("32 UMUL", "32 UPOW"), [reads, 'unknown operator "UPOW"']),
            (SAMPLE.replace("32 UMUL", "$Moons UMUL"), [reads, 'unknown variable "$Moons"']),
            (SAMPLE.replace("32 UMUL", "UMUL"), [reads, "UMUL lacks an operand"]),
            (SAMPLE.replace("32 UMUL", "32"), [reads, "leaves 2 values"]),
            (SAMPLE.replace("B 1 READ", "B 8 READ"), [reads, "bank B has no counter 8"]),
            (SAMPLE.replace("B 1 READ", "$Reads"), ['bad.xml: set "Extra"', "oa.Reads", "cycle"]),
            (SAMPLE.replace("0x14150001", "0x114150001"), [f"bad.xml:{line_of('0x1415')}:", "32-bit"]),
            (SAMPLE.replace('"FLEX"', '"BENT"'), [f"bad.xml:{line_of('FLEX')}:", '"BENT"']),
            (SAMPLE.replace("SAMPLE", "../up"), ["bad.xml:3:", "chipset"]),
            (SAMPLE.replace("SAMPLE", "OTHER", 1), ['set "RenderBasic"', "the first set is for OTHER"]),
        ]:
            with self.subTest(words[-1]):
                message = self.command("import", good, self.write(text, "bad.xml"), status=2).stderr
                for word in words:
                    self.assertIn(word, message)
                self.assertEqual(self.stored(), stored)
        self.assertIn("absent.xml: No such file", self.command("import", "absent.xml", status=2).stderr)
        self.assertIn("Is a directory", self.command("import", self.directory, status=2).stderr)

    def test_a_damaged_image_is_passed_over_and_the_next_import_mends_it(self):
        path = self.write(SAMPLE.replace("SAMPLE", "MTLGT3"))
        built_in = self.listing("mtlgt3")
        self.command("import", path)
        image = self.tables / "oa.mtlgt3.dmtable"
        whole = image.read_bytes()
        for damaged, cause in [(whole[:-8], f"should have {len(whole)}"), (whole[:-1] + b"?", "checksum")]:
            image.write_bytes(damaged)
            self.assertRegex(self.command("list", "--table", "mtlgt3").stderr, f"oa.mtlgt3.dmtable.*{cause}")
            self.assertEqual(self.listing("mtlgt3"), built_in)
        self.command("import", path)
        self.assertEqual(image.read_bytes(), whole)

    def test_an_earlier_import_that_cannot_be_read_is_not_overwritten(self):
        path = self.write(SAMPLE)
        self.command("import", path)
        (self.tables / "oa.sample.json").write_text("{")
        stored = self.stored()
        self.assertRegex(self.command("import", path, status=2).stderr, "oa.sample.json.*remove it.*:1:1: ")
        self.assertEqual(self.stored(), stored)


class IntelsFiles(ImportTest):
    def setUp(self):
        super().setUp()
        self.need(INTEL.is_dir(), "Intel's metric files are absent")

    def test_every_symbol_of_every_file_is_listed(self):
        files = sorted(INTEL.glob("*/*.xml"))
        self.command("import", *files)
        for path in files:
            with self.subTest(str(path)):
                table = path.stem.removeprefix("oa-") + ("-xe" if path.parent.name == "igt-xe" else "")
                symbols = {
                    f"oa.{counter.get('symbol_name')}" for counter in ElementTree.parse(path).iter("counter")
                }
                listed = set(self.listing(table))
                self.assertLessEqual(HARDWARE, listed)
                # The 2022 files come last, and replace sets of the later Meteor Lake file.
                if path != INTEL / "igt-i915/oa-mtlgt3.xml":
                    self.assertLessEqual(symbols, listed)
        self.assertEqual(set(self.listing("lnl")), set(self.listing("lnl-xe")))

    def test_the_built_in_tables_are_current_and_hold_none_of_intels_sentences(self):
        files = sorted(INTEL.glob("mtl-2022/*.xml"))
        script = SOURCE / "scripts/generate_oa_tables.py"
        self.run_program(sys.executable, script, DRAWMETER, self.directory, *files)
        for path in files:
            name = path.stem.removeprefix("oa-") + ".json"
            text = (SOURCE / "json/tables/oa" / name).read_text()
            self.assertTrue(text == (self.directory / name).read_text(), f"run {script}")
            theirs = {counter.get("description") for counter in ElementTree.parse(path).iter("counter")}
            self.assertFalse(theirs & {counter["description"] for counter in json.loads(text)["counters"]})


if __name__ == "__main__":
    harness.main()
