"""Runs programs over the fake Mali kernels of tests/mali, and says what their counters must read."""

import json
import os
from pathlib import Path

import harness

DATA = harness.SHARED / "data/mali"
FAKES = harness.BUILD / "tests/mali"
CLIENT = FAKES / "mali_client"
BLOCKS = ["jm", "tiler", "shader", "l2"]
PARTIAL, LOST, SHARED, INVALID = 1, 4, 16, 32

PANFROST = {"kernel": "panfrost"}
VINSTR = {"kernel": "kbase", "version": 13}
KINSTR = {"kernel": "kbase", "version": 40}
# Two core groups, each with a hole.
T628 = {"gpu_id": 0x06200010, "v4": 1, "cores": 0x5B, "l2_present": 0x11}
T604 = {"gpu_id": 0x69560010, "v4": 1, "cores": 0xF}


def number(text):
    return int(text) if text.isdigit() else float(text)


def instances(gpu, block):
    groups = gpu.get("l2_present", 1).bit_count() if gpu.get("v4") else None
    if block == "shader":
        return [core for core in range(64) if gpu["cores"] >> core & 1]
    return range({"jm": 1, "tiler": groups or 1, "l2": groups or gpu.get("slices", 1)}[block])


def burst(gpu, block, slot):
    """The sum of gpu_count in tests/mali/fake_gpu.c over a block's instances."""
    if (block, slot) == ("shader", 63):
        return sum(0xF0000000 + instance for instance in instances(gpu, block))
    base = (4 - BLOCKS.index(block)) * 100000 + slot * 1009
    return sum(base + instance * 17 for instance in instances(gpu, block))


class Test(harness.Test):
    def setUp(self):
        super().setUp()
        self.home = {"XDG_DATA_HOME": self.directory / "data"}

    def need_data(self):
        self.need(DATA.is_dir(), "the vendors' Mali files are absent")

    def load(self, *files, **options):
        return self.drawmeter("import", *files, **self.home, **options)

    def table(self, name):
        listed = json.loads(self.drawmeter("list", "--json", "--table", name, **self.home).stdout)
        return {counter["id"]: counter for counter in listed}

    def machine(self, gpu, hertz=None):
        manifest = Path(os.environ["VK_ICD_FILENAMES"])
        self.need(manifest.exists(), "lavapipe is not installed")
        environment = {
            "DM_TEST_MALI": " ".join(f"{key}={value}" for key, value in gpu.items()),
            "DM_TEST_DRIVER": json.loads(manifest.read_text())["ICD"]["library_path"],
            "VK_ICD_FILENAMES": FAKES / "fake_mali.json",
            "LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {FAKES / 'libfake_mali.so'}",
            **self.home,
        }
        if hertz:
            device = self.directory / "devfreq/ff9a0000.gpu"
            device.mkdir(parents=True, exist_ok=True)
            (device / "cur_freq").write_text(f"{hertz}\n")
            environment["DM_TEST_DEVFREQ"] = device.parent
        return environment

    def listed(self, gpu, **options):
        listed = json.loads(self.drawmeter("list", "--json", **self.machine(gpu, **options)).stdout)
        return {counter["id"] for counter in listed}

    def measure(self, gpu, ids, hertz=None, **environment):
        """One burst through the extension, in as many query pools as it takes."""
        ids = list(ids)
        pools = [" ".join(["status", *ids[first : first + 60]]) for first in range(0, len(ids), 60)]
        result = self.run_program(CLIENT, *pools, **self.machine(gpu, hertz), **environment)
        values = {"status": 0, "stderr": result.stderr}
        for name, text in map(str.split, result.stdout.splitlines()):
            value = number(text)
            values[name] = value | values[name] if name == "status" else value
        self.assertEqual(values["open_files"], 0)
        return values

    def assert_values(self, values, expected):
        for name, value in expected.items():
            if isinstance(value, int):
                self.assertEqual(values[name], value, name)
            else:
                self.assertAlmostEqual(values[name], value, delta=abs(value) * 1e-12, msg=name)
