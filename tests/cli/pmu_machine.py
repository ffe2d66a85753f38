"""A mock sysfs, and the programs of tests/pmu/ over the fake kernel of tests/pmu/fake_perf.c."""

import csv
import io
import json
import os
import re

from harness import BUILD, Test

PROGRAMS = BUILD / "tests/pmu"
HASWELL, TIGER_LAKE = "GenuineIntel-6-3F-2", "GenuineIntel-6-8C-1"
ARB_TYPE, XE_TYPE, SOFTWARE_TYPE = 4100, 4200, 1
PARTIAL, INTERPOLATED, SHARED_WITH_OTHERS, INVALID = 1, 2, 16, 32
FORMAT = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "cmask": "config:24-31"}
QPI_FORMAT = {**FORMAT, "event": "config:0-7,21"}


def step(event, umask=0):
    """What the fake kernel adds to an event on each read."""
    return 1_000_000 * (1 + event + 2 * umask)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


class MachineTest(Test):
    def setUp(self):
        super().setUp()
        self.types = {}
        self.environment = {
            "SYSFS_PATH": self.directory / "sys",
            "XDG_DATA_HOME": self.directory / "data",
            "LD_PRELOAD": f"{PROGRAMS}/libfake_perf.so {os.environ.get('LD_PRELOAD', '')}",
        }
        self.write("sys/devices/system/cpu/online", "0\n")

    def run_program(self, *command, **options):
        return super().run_program(*command, **{**self.environment, **options})

    def write(self, name, content):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def add_pmu(self, name, cpus="0", kind=None, formats=FORMAT, events=None):
        kind = kind or 4000 + len(self.types)
        self.types[kind] = name
        files = {"type": kind, "cpumask": cpus}
        files |= {f"format/{term}": bits for term, bits in formats.items()}
        files |= {f"events/{event}": text for event, text in (events or {}).items()}
        for file, text in files.items():
            self.write(f"sys/bus/event_source/devices/{name}/{file}", f"{text}\n")

    def be_haswell(self, boxes=2, cpus="0,14", **options):
        self.environment["PERF_CPUID"] = HASWELL
        for box in range(boxes):
            self.add_pmu(f"uncore_qpi_{box}", cpus, **{"formats": QPI_FORMAT, **options})

    def be_tiger_lake(self):
        self.environment["PERF_CPUID"] = TIGER_LAKE
        self.add_pmu("uncore_arb", kind=ARB_TYPE)
        self.add_pmu("uncore_imc_free_running_0")
        self.add_pmu("uncore_imc_free_running_1")

    def listed(self, *arguments, **options):
        return {
            c["id"]: c for c in json.loads(self.drawmeter("list", "--json", *arguments, **options).stdout)
        }

    def opened(self, *arguments):
        return self.run_program(PROGRAMS / "pmu_open", *arguments, DM_TEST_PERF="log").stdout

    def encodings(self, glob="pmu.*"):
        """What each counter opens when it is selected alone: {name: {(pmu, config, config1)}}."""
        return {
            part.split()[0]: {
                (self.types[int(kind)], int(config), int(config1))
                for kind, config, config1 in re.findall(r"open (\d+) \d+ (\d+) (\d+)", part)
            }
            for part in self.opened(glob, "each").split("counter pmu.")[1:]
        }

    def record(self, glob, **options):
        folder = self.directory / f"samples{len(list(self.directory.glob('samples*')))}"
        self.run_program(PROGRAMS / "pmu_open", glob, DRAWMETER_SAVE_SAMPLES=folder, **options)
        return sorted(folder.iterdir())

    def sample(self, glob, **options):
        """The counters over one interval between samples, with its length in seconds."""
        [path] = self.record(glob, **options)
        row = rows_of(self.drawmeter("decode", path).stdout)[1]
        seconds = (int(row["end_ns"]) - int(row["begin_ns"])) / 1e9
        return {name.removeprefix("pmu."): float(value) for name, value in row.items()} | {"seconds": seconds}

    def query(self, globs, dispatches=1, **options):
        result = self.run_program(PROGRAMS / "pmu_client", globs, dispatches, **options)
        self.complaints = result.stderr
        return {name: float(value) for name, value in re.findall(r"value (\S+) (\S+)", result.stdout)}

    def capture(self, counters, dispatches=1, **options):
        path = self.directory / "capture.dmc"
        client = [PROGRAMS / "pmu_client", "gpu.time", dispatches]
        self.drawmeter("run", "--counters", counters, "-o", path, "--", *client, **options)
        return rows_of(self.drawmeter("export", "--format", "csv", path).stdout)
