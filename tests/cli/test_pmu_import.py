"""The importer of perf event files. perf itself is the oracle for encodings, and Python for formulas."""

import json
import re
import shutil

from harness import SHARED, main
from pmu_machine import FORMAT, HASWELL, QPI_FORMAT, MachineTest, step

DATA = SHARED / "data/pmu"
CPU = "Maker-1-2A"


def event(name, code, unit="box", **fields):
    return {"EventName": name, "EventCode": hex(code), "Unit": unit, **fields}


def metric(name, formula, **fields):
    return {"MetricName": name, "MetricExpr": formula, **fields}


class VendorFileTest(MachineTest):
    def setUp(self):
        super().setUp()
        self.need(DATA.exists(), "the vendors' files are absent")

    def test_every_file_imports_whole(self):
        paths = sorted(DATA.glob("**/*.json"))
        self.assertGreaterEqual(len(paths), 17)
        for path in paths:
            result = self.drawmeter("import", path)
            self.assertNotIn("skipping", result.stderr)
            self.assertEqual("no mapfile.csv" in result.stderr, path.parent.name == "linux-6", path)
            entries = json.loads(path.read_text())
            names = {
                f"pmu.{e['EventName']}" for e in (entries if isinstance(entries, list) else entries["Events"])
            }
            self.assertLessEqual(names, set(self.listed("--table", result.stdout.split(":")[0])))

    def test_three_spellings_of_tiger_lake_agree_with_the_built_in_table(self):
        self.be_tiger_lake()
        expected = self.encodings("pmu.UNC*")
        self.environment["PERF_CPUID"] = CPU
        for files in "linux-6/tiger*", "linux-7.1/tigerlake/*", "perfmon/TGL/events/*":
            self.environment["XDG_DATA_HOME"] = self.directory / files[:7]
            self.drawmeter("import", "--cpu", CPU, *DATA.glob(files))
            found = self.encodings()
            self.assertEqual({name: found[name] for name in expected}, expected)

    def test_meteor_lake_from_linux_and_from_intel(self):
        self.environment["PERF_CPUID"] = "GenuineIntel-6-AA-4"
        for pmu in [
            "arb",
            "hac_arb_0",
            "hac_cbox_0",
            "cncu",
            "imc_0",
            "imc_free_running_0",
            "imc_free_running_1",
        ]:
            self.add_pmu(f"uncore_{pmu}")
        found = []
        for files in "linux-7.1/meteorlake/*", "perfmon/MTL/events/*":
            self.environment["XDG_DATA_HOME"] = self.directory / files[:7]
            self.drawmeter("import", *DATA.glob(files))
            found.append(self.encodings())
        self.assertEqual(len(found[0]), 28)
        self.assertEqual({name: found[1][name] for name in found[0]}, found[0])

    def test_haswell_agrees_with_perf(self):
        self.need(shutil.which("perf"), "perf is not installed")
        self.environment["PERF_CPUID"] = HASWELL
        filters = {
            "filter_opc": "config1:52-60",
            "filter_state": "config1:17-23",
            "filter_tid": "config1:0-5",
        }
        for pmu in ["cbox_0", "ha_0", "imc_0", "irp", "qpi_0", "r2pcie", "r3qpi_0", "sbox_0", "ubox"]:
            self.add_pmu(f"uncore_{pmu}", formats=QPI_FORMAT | filters)
        self.add_pmu("uncore_pcu", formats={"event": "config:0-7,21", "occ_sel": "config:14-15"})
        self.drawmeter("import", DATA / "perfmon/HSX/events/haswellx_uncore.json")
        ours = self.encodings("pmu.UNC*")
        self.assertEqual(len(ours), 1278)

        known = set(self.run_program("perf", "list", "--raw-dump", "pmu", LD_PRELOAD="").stdout.split())
        names = [name for name in ours if name.lower() in known]
        self.assertGreater(len(names), 1000)
        events = ",".join(names).lower()
        output = self.run_program("perf", "stat", "-vv", "-a", "-e", events, "true", LD_PRELOAD="").stderr
        # perf prints each event's attributes, and its name when the kernel refuses the mock's type.
        theirs = {}
        for attempt in output.split("perf_event_attr:")[1:]:
            name = re.search(r"Warning:\n(\S+) event is not supported", attempt)[1]
            fields = dict(re.findall(r"(?m)^ +(type|config) +(\w+)", attempt))
            theirs[name.lower()] = (self.types[int(fields["type"])], int(fields.get("config", "0"), 16))
        differing = {name for name in names if next(iter(ours[name]))[:2] != theirs[name.lower()]}
        # perf 6.1's own table lacks the bits that tell these three apart.
        states = {f"UNC_P_POWER_STATE_OCCUPANCY.CORES_C{state}": i + 1 for i, state in enumerate("036")}
        self.assertEqual(differing - set(states), set())
        for name, selector in states.items():
            self.assertEqual(ours[name], {("uncore_pcu", selector << 14 | 0x80, 0)})


class OwnFileTest(MachineTest):
    def setUp(self):
        super().setUp()
        self.environment["PERF_CPUID"] = f"{CPU}-3"
        self.add_pmu("uncore_box_0")
        self.add_pmu("uncore_box_1")

    def add(self, entries, **options):
        return self.drawmeter("import", "--cpu", CPU, self.write("events.json", entries), **options)

    def test_the_mapfile_must_apply(self):
        rows = f"Family-model,Version,Filename,EventType\n{CPU}-[0-4],v1,mine,core\nMaker-9-9,v1,other,core\n"
        self.write("x/mapfile.csv", rows)
        for folder in "mine", "other", "unlisted":
            result = self.drawmeter("import", self.write(f"x/{folder}/uncore.json", [event(folder, 1)]))
            self.assertEqual("never opened" in result.stderr, folder == "unlisted")
        self.assertEqual(set(self.listed("pmu.*")), {"pmu.mine"})
        self.assertEqual(set(self.listed("pmu.*", PERF_CPUID=f"{CPU}-5")), set())
        self.assertEqual(set(self.listed("--table", "pmu-uncore")), {"pmu.unlisted"})
        self.assertIn(f"--cpu {CPU}-3", self.drawmeter("doctor").stdout)

    def test_a_bad_event_is_skipped_by_name(self):
        entries = [
            event("GOOD", 1, BriefDescription="é" * 200),
            event("WORDS", 1, UMask="lots"),
            event("FREE", 0, CounterType=" FREERUN "),
            event("ODD", 0, CounterType="FREE"),
            event("WIDE", 0x1FF),
            metric("lost", "GOOD / ABSENT"),
            metric("torn", "GOOD +"),
            metric("circle", "1 + circle"),
            metric("deep", "(" * 500 + "1" + ")" * 500),
            metric("long", " + ".join(["GOOD"] * 600)),
            7,
        ]
        complaints = self.add(entries).stderr
        skipped = re.findall(r"skipping \w+ (\w+)", complaints)
        self.assertEqual(skipped, ["WORDS", "FREE", "ODD", "11", "lost", "torn", "circle", "deep", "long"])
        self.assertIn('unknown event "ABSENT"', complaints)
        self.assertEqual(
            {i: c["description"] for i, c in self.listed("pmu.*").items()}, {"pmu.GOOD": "é" * 127}
        )
        self.assertIn('WIDE: 0x1ff does not fit the term "event"', self.drawmeter("doctor").stdout)

    def test_refusals(self):
        for content, reason in (
            ('[{"EventName": "A",', r"events.json:1:\d+"),
            ([event("A\0", 1)], r"events.json:1:\d+: a string has a NUL"),
            ("[\0{\0", "save it as UTF-8"),
            ([event("A", 1, "bóx")], "Unit is not ASCII"),
            ({"EventName": "A"}, "not a list of events"),
            ([event("A", 1, UMask="x")], "none of its events"),
            ({"name": "a package"}, "of these"),
            ("Family-model,Version,Filename,EventType\n", "a mapfile defines no counters"),
        ):
            self.assertRegex(self.add(content, status=2).stderr, reason)
        result = self.drawmeter("import", "--cpu", "(", self.write("a.json", [event("A", 1)]), status=2)
        self.assertIn("not a regular expression", result.stderr)
        self.assertEqual(self.listed("pmu.*"), {})

    def test_fields_become_terms(self):
        formats = {**FORMAT, "umask": "config:8-15,32-55", "inv": "config:23", "ldlat": "config1:0-15"}
        self.add_pmu("uncore_cha", formats=formats)
        self.add_pmu("cpu", formats=formats)
        self.write("arm/common.json", [{"EventName": "COMMON", "EventCode": "0x11"}])
        entries = [
            event("EXT", 0x35, "CHA", UMask="0x01", UMaskExt="0xC817"),
            event("FILTER", 2, "CHA", Filter="config1=0x40", EdgeDetect=1, CounterMask="10", Invert=1.0),
            {"EventName": "LOAD", "EventCode": "0xcd, 0xbb", "MSRIndex": "0x3F6", "MSRValue": "0x80"},
            {"EventName": "INST_RETIRED.ANY", "UMask": "0x1", "Counter": "Fixed counter 0"},
            {"ArchStdEvent": "COMMON"},
        ]
        self.drawmeter("import", "--cpu", CPU, self.write("arm/maker/chip/events.json", entries))
        self.assertEqual(
            self.encodings(),
            {
                "EXT": {("uncore_cha", 0xC817_0000_0135, 0)},
                "FILTER": {("uncore_cha", 10 << 24 | 1 << 23 | 1 << 18 | 2, 0x40)},
                "LOAD": {("cpu", 0xCD, 0x80)},
                "INST_RETIRED.ANY": {("cpu", 0xC0, 0)},
                "COMMON": {("cpu", 0x11, 0)},
            },
        )

    def test_constraints_become_passes(self):
        self.add([event("A", 1, Counter="0,1"), event("B", 2, Counter="0"), event("C", 3, Counter="0")])
        passes = {glob: self.opened(f"pmu.{glob}").count("pass") for glob in ("[AB]", "[BC]", "[ABC]")}
        self.assertEqual(passes, {"[AB]": 1, "[BC]": 2, "[ABC]": 2})

    def test_a_constraint_that_only_the_kernel_knows_splits_the_group(self):
        self.add([event(f"E{code}", code, Counter="0,1,2,3,4") for code in range(5)])
        self.assertEqual(self.sample("pmu.*")["E4"], 2 * step(4))

    def test_formulas(self):
        self.write("sys/devices/system/cpu/online", "0-3\n")
        for cpu in range(4):
            self.write(
                f"sys/devices/system/cpu/cpu{cpu}/topology/core_cpus_list", f"{cpu % 2},{cpu % 2 + 2}\n"
            )
            self.write(f"sys/devices/system/cpu/cpu{cpu}/topology/package_cpus_list", "0-3\n")
        self.add_pmu("power", events={"energy-pkg": "event=2"})
        self.add([event("A.X", 1, ScaleUnit="64Bytes"), event("B", 6)])
        a, b = 2 * step(1), 2 * step(6)
        formulas = {
            "A.X - B * 2 / 4": a - b * 2 / 4,
            "-(a.x - b) % 7": (b - a) % 7,
            "1 if A.X > B else 2 if B < 1e3 else .5": 0.5,
            "min(A.X, B) + max(A.X, B) * 2": a + 2 * b,
            "d_ratio(A.X, B) + d_ratio(B, 0)": a / b,
            "(A.X > 1 & B < 1) + 2 * (A.X > 1 | B < 1) + 4 * (A.X > 1 ^ B > 1)": 2,
            "B / source_count(B) + has_event(B) + has_event(NONE)": b / 2 + 1,
            "#num_cores * 10 + #num_packages if #SMT_on else B": 21,
            r"box_1@B@ + box@event\=0x6@": 1.5 * b,
            r"power@energy\-pkg@": step(2),
            "share * 2": 2 * a / b,
        }
        entries = [metric(f"m{i}", formula) for i, formula in enumerate(formulas)]
        entries += [metric("share", "A.X / B", ScaleUnit="100%")]
        entries += [metric("rate", "B / 1e6 / duration_time", ScaleUnit="1MB/s")]
        self.assertEqual(self.add(entries).stderr, "")
        row = self.sample("pmu.*")
        for i, (formula, value) in enumerate(formulas.items()):
            self.assertAlmostEqual(row[f"m{i}"], value, msg=formula)
        self.assertEqual(row["A.X"], 64 * a)
        self.assertAlmostEqual(row["share"], 100 * a / b)
        self.assertAlmostEqual(row["rate"] * row["seconds"] / b, 1)
        units = {name: counter["unit"] for name, counter in self.listed("pmu.[Asr]*").items()}
        self.assertEqual(units, {"pmu.A.X": "bytes", "pmu.share": "percent", "pmu.rate": "bytes/s"})

    def test_a_metric_may_use_the_events_of_more_cpus_but_not_of_fewer(self):
        files = {"wide": (CPU, "Maker-9-9"), "metrics": (CPU,), "other": ("Maker-9-9",)}
        rows = [f"{cpu},V1,/MINE/{name}.json,core" for name, cpus in files.items() for cpu in cpus]
        self.write("mapfile.csv", "\r\n".join(["Family-model,Version,Filename,EventType", *rows]))
        result = self.drawmeter(
            "import",
            self.write("MINE/metrics.json", [metric("twice", "2 * A"), metric("foreign", "B")]),
            self.write("MINE/wide.json", [event("A", 1)]),
            self.write("MINE/other.json", [event("B", 2)]),
        )
        self.assertEqual(re.findall(r"skipping metric (\w+)", result.stderr), ["foreign"])
        self.assertEqual(self.sample("pmu.*")["twice"], 4 * step(1))

    def test_perfmon_metrics(self):
        self.add({"Header": {}, "Events": [event("A", 1)]})
        entry = {
            "MetricName": "traffic",
            "Events": [{"Name": "A", "Alias": "a"}, {"Name": "A:u0x3:c1", "Alias": "b"}],
            "Constants": [{"Name": "DURATIONTIMEINSECONDS", "Alias": "t"}, {"Name": "64", "Alias": "size"}],
            "Formula": "((a + b) * size / 1000000) / t",
            "UnitOfMeasure": "MB/sec",
        }
        self.add({"Header": {}, "Metrics": [entry]})
        row = self.sample("pmu.*")
        self.assertAlmostEqual(row["traffic"] * row["seconds"] / (128 * (step(1) + step(1, 3))), 1)


if __name__ == "__main__":
    main()
