"""Makes a fuzz target's first inputs, from the project's own files and from inputs/<target>/."""

import argparse
import json
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import i915_recordings as i915
from capture_files import COUNT, NANOSECONDS, STORED, Capture
from harness import BUILD, SOURCE
from report_scenes import HOSTILE, MS, draw, scene
from test_show import inspected_scene

OA_SAMPLE = SOURCE / "tests/oa_tables/sample/oa-sample.xml"


def shortened(path):
    """A definition with its first sets, or with the counters that the first and last ones need."""
    table = json.loads(path.read_text())
    if "sets" in table:
        table["sets"] = table["sets"][:3]
        for one in table["sets"]:
            for entry in one.get("registers", []):
                entry["writes"] = " ".join(entry["writes"].split()[:2])
        wanted = {key for one in table["sets"] for key in one["counters"]}
    else:
        ids = [counter["id"] for counter in table["counters"]]
        wanted = {*ids[:6], *ids[-8:]}
        for _ in range(4):
            text = " ".join(c["equation"] for c in table["counters"] if c["id"] in wanted)
            wanted |= {i for i in ids if i.split(".", 1)[-1] in text}
    table["counters"] = [
        {**counter, "name": "n", "description": "d"}
        for counter in table["counters"]
        if counter.get("key", counter["id"]) in wanted
    ]
    used = " ".join(counter["equation"] for counter in table["counters"])
    if table["source"] == "pmu":
        table["inputs"] = {name: bank for name, bank in table["inputs"].items() if name in used}
    return table


def compiled(definition, scratch):
    (scratch / "table.json").write_text(json.dumps(definition))
    compiler = BUILD / "metrics/drawmeter_embed_tables"
    subprocess.run([compiler, "table.c", "image", "table.json"], cwd=scratch, check=True)
    words = re.findall(r"0x\w+", (scratch / "table.c").read_text())
    return struct.pack(f"<{len(words)}Q", *(int(word, 16) for word in words))


def tables(scratch):
    stored = SOURCE / "tests/oa_tables/format-1/drawmeter/tables"
    yield (stored / "oa.sample.dmtable").read_bytes()
    sample = json.loads((stored / "oa.sample.json").read_text())
    sample["properties"]["pci_ids"] = "7d40-7d60 b080"
    yield compiled(sample, scratch)
    for path in [SOURCE / "tests/fakes/trio.json", *sorted(SOURCE.glob("json/tables/**/*.json"))]:
        yield compiled(shortened(path), scratch)


def shaded_capture():
    stages = [
        f"{stage}.{name}"
        for stage in ("vs", "fs")
        for name in ("alu_ops", "texture_ops", "counted_invocations")
    ]
    columns = [("gpu.time", NANOSECONDS), ("fs.invocations", COUNT), *((name, COUNT) for name in stages)]
    capture = Capture(*columns, ("oa.A", COUNT, 0), ("oa.B", COUNT, 1), passes="2", dropped="3", per="pass")
    for frame in range(3):
        fields = {
            "frame": frame,
            "counter_pass": frame % 2,
            "kind": 5,
            "shaders": "vs=aa fs=bb",
            "name": "main",
        }
        capture.record(MS, *range(1, 10), begin=frame * MS + 1, end=frame * MS + 9, queue=frame, **fields)
        capture.frame(frame, frame * MS, (frame + 1) * MS, present=MS // 2, gpu=MS // 4)
    capture.hot_spot("fs=bb", "main", "lit.frag", 12, 900, 30, 0)
    capture.hot_spot("fs=bb", "%7", "", 0, 5, 0, 64)
    return capture


def captures(scratch):
    troubled = [
        draw("Scene/Trees", 3 * MS, primitives=50_000, fragments=20_000, runs=150_000, pipeline="lit"),
        draw("Scene/Smoke", fragments=900_000, passed=1, render_pass=2, status=1),
        draw("Icons", 1000, primitives=2, repeat=3),
    ]
    files = [
        STORED.read_bytes(),
        STORED.with_name("version-2.dmc").read_bytes(),
        inspected_scene().save(scratch / "inspected").read_bytes(),
        scene(scratch / "troubled", [troubled] * 3).read_bytes(),
        scene(scratch / "names", [[draw(name, pipeline=name) for name in HOSTILE]]).read_bytes(),
        scene(scratch / "hitch", [[draw("a", MS * (30 if n == 8 else 1))] for n in range(12)]).read_bytes(),
        shaded_capture().save(scratch / "shaded").read_bytes(),
    ]
    for content in files:
        for choice in [*range(20), *range(20, 80, 10), *range(21, 80, 10)]:
            yield content[:12] + bytes([choice]) + content[13:]


def recordings(scratch):
    yield (SOURCE / "tests/pmu/version-1.dmsamples").read_bytes()
    for symbol in ("RenderBasic", "TestOa"):
        yield i915.header(symbol) + i915.sample(0) + i915.record(2) + i915.sample(1) + i915.sample(2)
    yield i915.header("ComputeBasic", pci_id=0x7D40, report_format=10, cores=0x0F) + i915.SAMPLES
    yield i915.header("TestOa", report_format=5) + i915.SAMPLES


def equations(scratch):
    for equation in re.findall(r'equation="(.*?)"', OA_SAMPLE.read_text()):
        yield f"intel\n{equation}\n$X 2 FDIV".replace("$GpuCoreClocks", "$Y").encode()
    # Each paragraph is an input.
    for paragraph in (Path(__file__).parent / "equations.txt").read_text().split("\n\n"):
        yield paragraph.encode()


def vendor_files(scratch):
    sample = OA_SAMPLE.read_bytes()
    yield sample
    yield sample + b"\f" + sample.replace(b'"Extra"', b'"Other"').replace(b"64 UMUL", b"16 UMUL")
    inputs = Path(__file__).parent / "inputs/import"
    yield (inputs / "mapfile.csv").read_bytes() + b"\f" + (inputs / "linux.json").read_bytes()


def modules(scratch):
    shaders = [*SOURCE.glob("tests/*/*/*.*"), *SOURCE.glob("samples/*")]
    stages = {".vert", ".frag", ".comp", ".geom", ".tesc", ".tese", ".mesh", ".task"}
    for number, path in enumerate(sorted(p for p in shaders if p.suffix in stages and p.stem != "huge")):
        flags = [
            "--target-env",
            "spirv1.4" if path.suffix in (".mesh", ".task") or number % 2 else "spirv1.0",
        ]
        flags += [[], ["-g"], ["-gV"]][number % 3]
        subprocess.run(
            ["glslangValidator", "--quiet", "-V", *flags, "-o", scratch / "module", path], check=True
        )
        module = (scratch / "module").read_bytes()
        yield module[:8] + struct.pack("<I", number % 16) + module[12:]


def settings(scratch):
    prefixes = [
        "drawmeter_perf.",
        "drawmeter_perf_implicit.",
        "DRAWMETER_",
        "VK_DRAWMETER_PERF_",
        "VK_PERF_",
        "VK_",
    ]
    for setting in json.loads((SOURCE / "json/settings.json").read_text()):
        values = [flag["key"] for flag in setting.get("flags", [])] + [setting["default"] or "5,10-12,50-"]
        for prefix in prefixes:
            key = setting["key"].upper() if prefix.isupper() else setting["key"] + " "
            yield "".join(f"{prefix}{key}={value}\n" for value in values).encode()


MAKERS = {
    "capture": captures,
    "equation": equations,
    "import": vendor_files,
    "recording": recordings,
    "settings": settings,
    "spirv": modules,
    "table": tables,
}


def write_seeds(target, directory):
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for number, content in enumerate(MAKERS[target](Path(scratch))):
            (directory / f"seed-{number}").write_bytes(content)
    for path in Path(__file__).parent.glob(f"inputs/{target}/*"):
        shutil.copy(path, directory)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=MAKERS)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--into", type=Path, help="write them into this folder")
    action.add_argument("--replay", action="store_true", help="run the target on each")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        directory = arguments.into or Path(temporary)
        write_seeds(arguments.target, directory)
        if arguments.replay:
            target = BUILD / f"tests/fuzz/fuzz_{arguments.target}"
            sys.exit(subprocess.run([target, *sorted(directory.iterdir())], check=False).returncode)


if __name__ == "__main__":
    main()
