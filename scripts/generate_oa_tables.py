#!/usr/bin/env python3
"""Writes json/tables/oa/ from Intel's metric files.

usage: scripts/generate_oa_tables.py DRAWMETER OUTPUT_DIRECTORY FILE.xml...

`drawmeter import` does the translation. This keeps the facts, replaces Intel's descriptions with ones
composed from each counter's name and unit, and lays the result out with one definition to a line.
"""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# The counters that a first look at a frame uses.
WRITTEN = {
    "GpuTime": "Length of the range by the OA unit's timestamps.",
    "GpuCoreClocks": "Ticks of the core clock within the range.",
    "AvgGpuCoreFrequency": "Core clock ticks divided by the range's length.",
    "GpuBusy": "Share of cycles in which the GPU had work.",
    "XveActive": "Share of cycles in which a vector engine executed, averaged over the engines.",
    "XveStall": "Share of cycles in which a vector engine held threads but executed none.",
    "XveThreadOccupancy": "Mean share of the vector engines' thread slots in use.",
    "RasterizedPixels": "Pixels that left the rasterizer, counted in 2x2 blocks.",
    "HiDepthTestFails": "Pixels that the coarse depth test rejected before shading.",
    "EarlyDepthTestFails": "Pixels that the early depth test rejected before shading.",
    "SamplesKilledInPs": "Samples that fragment shaders discarded.",
    "PixelsFailingPostPsTests": "Pixels that were shaded and then failed a test, such as depth or stencil.",
    "SamplesWritten": "Samples that reached a render target.",
    "SamplesBlended": "Samples that were blended into a render target.",
    "SamplerTexels": "Texels that entered the samplers, counted in 2x2 blocks.",
    "SamplerTexelMisses": "Texel look-ups that the samplers' first cache could not serve.",
    "SlmReads": "Messages that read shared local memory.",
    "SlmWrites": "Messages that wrote shared local memory.",
    "GtiReadThroughput": "Bytes read through the GPU's interface to memory (GTI).",
    "GtiWriteThroughput": "Bytes written through the GPU's interface to memory (GTI).",
}

WORDS = {
    "xve": "vector engine",
    "vs": "vertex shader",
    "hs": "tessellation control shader",
    "ds": "tessellation evaluation shader",
    "gs": "geometry shader",
    "fs": "fragment shader",
    "ps": "fragment shader",
    "cs": "compute shader",
    "gpgpu": "compute",
    "slm": "shared local memory",
    "rt": "ray tracing",
    "hiz": "coarse depth",
    "em": "extended math",
    "xmx": "matrix",
    "inst": "instructions",
    "icache": "instruction cache",
    "avg": "mean",
    "xecore": "Xe core",
    "l3bank": "L3 bank",
    "cpipe": "color pipe",
    "zpipe": "depth pipe",
    "so": "stream output",
}
NUMBERED = re.compile(r"(xecore|l3bank|cpipe|zpipe|bank|slice|pipe|core|port|queue|thread|xve|so)(\d+)")
PLAIN_SHORT_WORDS = {
    "all",
    "and",
    "any",
    "bit",
    "end",
    "for",
    "hit",
    "in",
    "is",
    "not",
    "on",
    "out",
    "ray",
    "to",
}
MEASURES = {"percent": "Percentage", "bytes": "Bytes", "cycles": "Cycles", "count": "Count", "ratio": "Ratio"}


def spell_out(word: str) -> str:
    lower = word.lower()
    if numbered := NUMBERED.fullmatch(lower):
        return f"{WORDS.get(numbered[1], numbered[1])} {numbered[2]}"
    is_abbreviation = word == "Xe" or (word.isupper() and (len(word) <= 3 or not word.isalpha()))
    return WORDS.get(lower, word if is_abbreviation and lower not in PLAIN_SHORT_WORDS else lower)


def describe(counter: Json) -> str:
    words = " ".join(spell_out(word) for word in counter["name"].split()).split()
    subject = " ".join(word for word, _ in itertools.groupby(words))
    return WRITTEN.get(
        counter["id"].removeprefix("oa."), f"{MEASURES.get(counter['unit'], 'Value')}: {subject}."
    )


def renumber(table: Json) -> None:
    """Definitions that differed in their descriptions alone are now one."""
    variants: dict[str, list[Json]] = {}
    keys = {}
    for counter in table["counters"]:
        old_key = counter.pop("key", counter["id"])
        known = variants.setdefault(counter["id"], [])
        if counter not in known:
            known.append(counter)
        number = known.index(counter) + 1
        keys[old_key] = counter["id"] if number == 1 else f"{counter['id']}~{number}"
    table["counters"] = [
        {"id": name, **({"key": f"{name}~{number}"} if number > 1 else {}), **counter}
        for name, known in variants.items()
        for number, counter in enumerate(known, 1)
    ]
    for metric_set in table["sets"]:
        metric_set["counters"] = [keys[key] for key in metric_set["counters"]]


def lines(entries: list[str], indent: int) -> str:
    return ",".join(f"\n{' ' * indent}{entry}" for entry in entries)


def lay_out_set(metric_set: Json) -> str:
    head = json.dumps({name: value for name, value in metric_set.items() if not isinstance(value, list)})
    registers = lines([json.dumps(entry) for entry in metric_set["registers"]], 4)
    return (
        f'{head[:-1]},\n   "counters": {json.dumps(metric_set["counters"])},\n   "registers": [{registers}]}}'
    )


def lay_out(table: Json) -> str:
    fields = {name: json.dumps(value) for name, value in table.items()}
    fields["counters"] = f"[{lines([json.dumps(counter) for counter in table['counters']], 2)}\n ]"
    fields["sets"] = f"[{lines([lay_out_set(metric_set) for metric_set in table['sets']], 2)}\n ]"
    return "{" + lines([f'"{name}": {text}' for name, text in fields.items()], 1) + "\n}\n"


def main(drawmeter: str, output: str, *files: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        command = [drawmeter, "import", "--kernel", "i915", *files]
        subprocess.run(
            command, env={**os.environ, "XDG_DATA_HOME": home}, stdout=subprocess.DEVNULL, check=True
        )
        tables = [json.loads(path.read_text()) for path in Path(home).glob("drawmeter/tables/oa.*.json")]
    for table in tables:
        for counter in table["counters"]:
            if counter["id"].startswith("oa."):
                counter["description"] = describe(counter)
        renumber(table)
        (Path(output) / f"{table['table']}.json").write_text(lay_out(table))


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
