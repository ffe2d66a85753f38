"""Captures whose reports follow from arithmetic, and a reader for the text of a report."""

import json
import re

import harness
from capture_files import COUNT, NANOSECONDS, RATIO, Capture

MS = 1_000_000
COLUMNS = [
    ("gpu.time", NANOSECONDS),
    ("ia.vertices", COUNT),
    ("ia.primitives", COUNT),
    ("vs.invocations", COUNT),
    ("clip.primitives_out", COUNT),
    ("fs.invocations", COUNT),
    ("samples.passed", COUNT),
    ("fs.overdraw", RATIO),
]
PIXELS = 100_000
HOSTILE = [
    'a,"b"\nc',
    "</script><img src=x onerror=injected=1><b>",
    "<!--<script>",
    "\x1b[2J\x07\x9b\u202e",
    b"\xff\xc0bad",
    "=1+1 %s%n",
    "影 ünï",
]


def draw(label, time=MS, primitives=100, fragments=10_000, runs=None, passed=None, **fields):
    """A healthy draw, unless told otherwise."""
    counts = [3 * primitives, primitives, primitives if runs is None else runs, primitives, fragments]
    values = [time, *counts, fragments if passed is None else passed, fragments / PIXELS]
    usual = {"name": "vkCmdDrawIndexed", "render_pass": 1, "pass_name": "main", "shaders": "vs=aa fs=bb"}
    return values, {"label": label, **usual, **fields}


def scene(path, frames, columns=COLUMNS, timing=lambda number: {}, first=0, **facts):
    """`frames` has a list of (values, fields) for each frame. `timing` gives a frame's CPU times."""
    capture = Capture(*columns, **{"per": "draw", "frames_from": "present", **facts})
    now = MS
    for number, records in enumerate(frames, first):
        begin = now
        for values, fields in records:
            time = values[0] if columns[0][0] == "gpu.time" else 0
            span = {"begin": now, "end": now + time} if time else {}
            capture.record(*values, frame=number, **span, **fields)
            now += time * fields.get("repeat", 1)
        times = {"duration": now - begin + MS, "gpu": now - begin, **timing(number)}
        now = begin + times.pop("duration")
        capture.frame(number, begin, now, **times)
    return capture.save(path) if path else capture


def section(text, title):
    """The lines of the section whose title starts so, each split into its cells."""
    for part in text.split("\n\n"):
        if part.startswith(title):
            return [re.split(r"\s{2,}", line.strip()) for line in part.splitlines()[1:]]
    raise AssertionError(f"no section {title!r} in\n{text}")


class Reporting(harness.Test):
    def capture(self, frames, **options):
        return scene(self.directory / "a.dmc", frames, **options)

    def report(self, frames, *arguments, **options):
        return self.drawmeter("report", *arguments, self.capture(frames, **options)).stdout

    def text_of(self, capture, *arguments):
        """`capture` is what `scene` gives without a path. It may be reported only once."""
        return self.drawmeter("report", *arguments, capture.save(self.directory / "a.dmc")).stdout

    def sections_of(self, capture, *arguments):
        document = json.loads(self.text_of(capture, "--format", "json", *arguments))
        return {part["id"]: part for part in document["sections"]}
