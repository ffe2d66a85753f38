"""Exports of captures whose contents are known, read back by Python's parsers and by protoc."""

import ast
import collections
import csv
import io
import json
import math
import random
import shutil
import struct
import subprocess
import time

from capture_files import COUNT, EVERY_FRAME, NANOSECONDS, RATIO, RECORDS, STORED, Capture, Terminal
from harness import SOURCE, Test, main

AWKWARD = [
    "a,b",
    'say "hi"',
    "two\nlines\r\n",
    "<b>&amp;</b>",
    "back\\slash",
    "水 🙂",
    " padded ",
    "x" * 4095,
]
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", '=A1,"b"', "\t=1"]


def parse_text_format(lines):
    message = collections.defaultdict(list)
    for line in lines:
        name, _, value = line.strip().partition(" ")
        if name == "}":
            break
        assert not name[0].isdigit(), f"unknown field {line}"
        if value == "{":
            message[name].append(parse_text_format(lines))
        elif value[0] == '"':
            message[name[:-1]] = ast.literal_eval("b" + value).decode()
        else:
            message[name[:-1]] = int(value) if value.isdigit() else float(value)
    return dict(message)


class ExportTest(Test):
    def save(self, capture, **options):
        return capture.save(self.directory / "in.dmc", **options)

    def export(self, form, path, *options):
        self.warnings = self.drawmeter("export", "--format", form, "-o", "out", *options, path).stderr
        return (self.directory / "out").read_bytes()

    def csv(self, path, *options):
        text = self.export("csv", path, *options).decode()
        return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))

    def jsonl(self, path, *options):
        lines = self.export("jsonl", path, *options).decode().splitlines()
        return [json.loads(line, parse_constant=self.fail) for line in lines]

    def perfetto(self, path):
        """Slices as (begin, end, name, arguments) and counters as (time, value), by each track's path."""
        self.need(shutil.which("protoc"), "protoc is not installed")
        command = ["protoc", "--decode=Trace", "-I", SOURCE / "tests/cli", "trace.proto"]
        decoded = subprocess.run(
            command, input=self.export("perfetto", path), capture_output=True, check=True
        )
        packets = parse_text_format(iter(decoded.stdout.decode().splitlines()))["packet"]
        self.assertEqual(packets[0]["sequence_flags"], 1)
        paths, names, ends = {0: ""}, {}, {}
        begun, tracks = collections.defaultdict(list), collections.defaultdict(list)
        for packet in packets:
            for track in packet.get("track_descriptor", []):
                paths[track["uuid"]] = paths[track.get("parent_uuid", 0)] + "/" + track["name"]
            for interned in packet.get("interned_data", []):
                names.update({name["iid"]: name["name"] for name in interned["debug_annotation_names"]})
            for event in packet.get("track_event", []):
                track, now = event["track_uuid"], packet["timestamp"]
                self.assertGreaterEqual(now, ends.get(track, 0))
                ends[track] = now
                if event["type"] == 4:
                    value = event.get("counter_value", event.get("double_counter_value"))
                    tracks[paths[track]].append((now, value))
                if event["type"] in (1, 3):
                    self.assertTrue(paths[track].endswith("/Labels") or not begun[track])
                    pairs = (argument.values() for argument in event["debug_annotations"])
                    begun[track].append((now, event["name"], {names[key]: value for key, value in pairs}))
                if event["type"] in (2, 3):
                    begin, *rest = begun[track].pop()
                    tracks[paths[track]].append((begin, now, *rest))
        self.assertFalse(any(begun.values()))
        return tracks

    def test_the_stored_version_1_capture_still_reads(self):
        self.assertEqual(
            self.export("csv", STORED).decode().splitlines(),
            [
                "frame,kind,name,label,queue,pass,pass_name,pipeline,shaders,command_buffer,begin_ns,end_ns,"
                + "gpu.time,ia.vertices,vs.reuse",
                "0,draw,vkCmdDraw,scene/sky,0,1,main,sky,vs=01 fs=02,cb,1100,1400,300,6,1.5",
                "1,dispatch,vkCmdDispatch,post,1,0,,blur,cs=03,cb,2100,2200,100,0,0",
            ],
        )
        self.assertEqual(self.warnings, "")
        self.assertEqual(
            self.export("csv", STORED, "--rows", "frames", "--frames", "1").decode(),
            "frame,begin_ns,end_ns,submits,submit_ns,present_ns,wait_ns,gpu_ns\n1,2000,3000,2,10,20,30,100\n",
        )
        spot = {"shader": "fs=02", "function": "main", "file": "sky.frag", "line": 7}
        counts = {"alu_ops": 11, "texture_ops": 12, "buffer_bytes": 13}
        self.assertEqual(self.jsonl(STORED, "--rows", "hot-spots"), [{**spot, **counts}])

    def test_numbers_read_back_exactly(self):
        pairs = [(0, 0.1), (2**53 + 1, 1 / 3), (2**64 - 1, 5e-324), (10, 1e300), (999, -2.5), (1, math.nan)]
        capture = Capture(("count", COUNT), ("ratio", RATIO))
        for pair in pairs:
            capture.record(*pair)
        path = self.save(capture)
        rows = [(int(row["count"]), float(row["ratio"])) for row in self.csv(path)]
        self.assertEqual(repr(rows), repr(pairs))
        rows = [(row["count"], row["ratio"]) for row in self.jsonl(path)]
        self.assertEqual(rows, [*pairs[:-1], (1, None)])

    def test_ratios_have_the_shortest_digits(self):
        generator = random.Random(1)
        powers = [2.0**n for n in range(-1074, 1024)] + [10.0**n for n in range(-20, 24)]
        values = [*powers, *(math.nextafter(power, side) for power in powers for side in (0, math.inf))]
        for n in range(6000):
            values += struct.unpack("<d", generator.randbytes(8))
            values.append(generator.random() * 10.0 ** (n % 28 - 11))
            values.append(generator.randrange(-(10**6), 10**6) / generator.choice([10 ** (n % 12), n + 1]))
            values.append(generator.randrange(2**53) / 2 ** (n % 12))
        values = [-0.0, math.inf, -math.inf, *values][: len(values) // 100 * 100]
        capture = Capture(*((f"r{n}", RATIO) for n in range(100)))
        for start in range(0, len(values), 100):
            capture.record(*values[start : start + 100])
        cells = [row[f"r{n}"] for row in self.csv(self.save(capture)) for n in range(100)]
        for cell, value in zip(cells, values, strict=True):
            self.assertEqual(cell, repr(value).removesuffix(".0"))

    def test_counts_of_every_length(self):
        values = [base**n + step for base, top in ((10, 20), (2, 64)) for n in range(top) for step in (-1, 0)]
        capture = Capture(("count", COUNT))
        for value in values:
            capture.record(value)
        self.assertEqual([row["count"] for row in self.csv(self.save(capture))], list(map(str, values)))

    def test_events_statistics_sensors_and_gaps_have_rows_of_their_own(self):
        capture = Capture()
        capture.event(3, "compile", "glLinkProgram", 10, 30, thread=7, shaders="fs=1", flags=1)
        capture.event(4, "allocate", "vkAllocateMemory", 40, 45, thread=8, size=2**40, calls=2)
        capture.statistic("vs=1 fs=2", "fs", "VGPRs", 24, common_name="registers", pipeline="sky")
        capture.sensor(3, "sensor.power", 1.5)
        capture.sensor(4, "sensor.power", 2)
        capture.gap(EVERY_FRAME, "it was declined", "fs.*", "fs=2")
        capture.gap(3, "it came early", count=5)
        path = self.save(capture)
        for options, expected in {
            "events": "frame,kind,name,thread,begin_ns,end_ns,shaders,bytes,calls,cache_hit\n"
            "3,compile,glLinkProgram,7,10,30,fs=1,0,1,1\n4,allocate,vkAllocateMemory,8,40,45,,1099511627776,2,0\n",
            "compiler": "shaders,pipeline,stage,statistic,value,common_name,description\n"
            "vs=1 fs=2,sky,fs,VGPRs,24,registers,\n",
            "sensors --frames 3": "frame,sensor,value\n3,sensor.power,1.5\n",
            "gaps --frames 4": "frame,count,reason,counters,subject\n,1,it was declined,fs.*,fs=2\n",
        }.items():
            self.assertEqual(self.export("csv", path, "--rows", *options.split()).decode(), expected)
        self.assertEqual([row["frame"] for row in self.jsonl(path, "--rows", "events", "--frames", "4")], [4])
        for form in ("csv", "perfetto"):
            self.export(form, path)
            self.assertEqual(
                [line.partition(" lacks ")[2] for line in self.warnings.splitlines()],
                ["fs.* of fs=2, in every frame: it was declined", "work, 5 times in frame 3: it came early"],
            )
        self.assertEqual(self.jsonl(STORED, "--rows", "compiler"), [])
        self.assertIn("run --compiler", self.warnings)

    def test_labels_stay_text(self):
        capture = Capture()
        for label in [*AWKWARD, *FORMULAS, b"\x1b[2J\xff"]:
            capture.record(label=label)
        path = self.save(capture)
        in_csv = [*AWKWARD, *("'" + formula for formula in FORMULAS), "\\x1b[2J\ufffd"]
        self.assertEqual([row["label"] for row in self.csv(path)], in_csv)
        exact = [*AWKWARD, *FORMULAS, "\x1b[2J\ufffd"]
        self.assertEqual([row["label"] for row in self.jsonl(path)], exact)
        self.assertEqual([item[3]["label"] for item in self.perfetto(path)["/GPU queue 0/Work"]], exact)

    def test_more_labels_than_are_remembered(self):
        capture = Capture()
        labels = [str(n % 5000) for n in range(6000)]
        for label in labels:
            capture.record(label=label)
        self.assertEqual([row["label"] for row in self.csv(self.save(capture))], labels)

    def test_what_a_rotating_pass_did_not_measure_is_empty(self):
        capture = Capture(("even", COUNT, 0), ("odd", COUNT, 1), passes="2", dropped="5")
        capture.record(1, 0, frame=0, counter_pass=0)
        capture.record(0, 2, frame=1, counter_pass=1, status=1)
        path = self.save(capture)
        self.assertEqual([(row["even"], row["odd"]) for row in self.csv(path)], [("1", ""), ("", "2")])
        self.assertEqual([(row["even"], row["odd"]) for row in self.jsonl(path)], [(1, None), (None, 2)])
        for part in ("rotate across frames", "lacks 5 records", "1 records are not whole"):
            self.assertIn(part, self.warnings)

    def test_perfetto_gets_slices_and_counter_tracks(self):
        capture = Capture(("gpu.time", NANOSECONDS), ("vs.reuse", RATIO), ("unused", COUNT))
        scene = {"render_pass": 1, "pass_name": "main", "label": "scene"}
        capture.record(30, 1.5, 0, begin=110, end=140, name="first", **scene)
        capture.record(40, 1.5, 0, begin=120, end=160, name="overlapping", **scene)
        capture.record(20, 0.0, 0, begin=150, end=170, name="copy", kind=3)
        capture.record(5, 0.0, 0, begin=115, end=120, name="elsewhere", queue=1)
        capture.frame(0, 100, 200, submits=3, gpu=60)
        tracks = self.perfetto(self.save(capture))

        work = tracks["/GPU queue 0/Work"]
        slices = [(110, 140, "first"), (120, 160, "overlapping"), (150, 170, "copy")]
        self.assertEqual([item[:3] for item in work], slices)
        self.assertEqual(
            work[2][3], {"frame": 0, "kind": "transfer", "gpu.time": 20, "vs.reuse": 0, "unused": 0}
        )
        self.assertEqual(tracks["/GPU queue 0/Passes"], [(110, 160, "main", {"frame": 0})])
        self.assertEqual(tracks["/GPU queue 0/Labels"], [(110, 160, "scene", {"frame": 0})])
        self.assertEqual(tracks["/GPU queue 1/Frames"], [(115, 120, "Frame 0", {"frame": 0})])
        self.assertEqual(
            tracks["/GPU queue 0/Counters/gpu.time"], [(110, 30), (120, 40), (150, 20), (170, 0)]
        )
        self.assertEqual(tracks["/GPU queue 0/Counters/vs.reuse"], [(110, 1.5), (150, 0)])
        self.assertNotIn("/GPU queue 0/Counters/unused", tracks)
        self.assertEqual(tracks["/CPU frames"], [(100, 200, "Frame 0", {"frame": 0, "submits": 3})])
        self.assertEqual(tracks["/CPU frames/GPU time"], [(100, 60)])

    def test_perfetto_nests_labels(self):
        capture = Capture()
        for n, label in enumerate(["a/b/c", "a/b", "a/bb", "", "a"], 1):
            capture.record(begin=10 * n, end=10 * n + 5, label=label)
        capture.record(begin=60, end=65, label="a", frame=1)
        slices = [item[:3] for item in self.perfetto(self.save(capture))["/GPU queue 0/Labels"]]
        self.assertEqual(
            slices,
            [(10, 15, "c"), (10, 25, "b"), (30, 35, "bb"), (10, 35, "a"), (50, 55, "a"), (60, 65, "a")],
        )

    def test_perfetto_gets_events_sensors_and_gaps(self):
        capture = Capture()
        capture.event(0, "own", "twin", 120, 130, thread=7)
        capture.event(0, "compile", "glLinkProgram", 110, 150, thread=7, shaders="fs=1")
        capture.event(0, "upload", "glBufferData", 105, 195, thread=8, size=64, calls=3)
        capture.sensor(0, "sensor.power", 1.5)
        capture.frame(0, 100, 200)
        capture.frame(1, 200, 300, status=1)
        capture.sensor(1, "sensor.power", 2.5)
        capture.gap(1, "it came early")
        tracks = self.perfetto(self.save(capture))
        self.assertEqual(
            tracks["/Thread 7/Calls"][1],
            (110, 150, "glLinkProgram", {"frame": 0, "kind": "compile", "shaders": "fs=1"}),
        )
        totals = {"frame": 0, "kind": "upload", "bytes": 64, "calls": 3, "total_ns": 90}
        self.assertEqual(tracks["/Thread 8/Calls"], [(105, 105, "glBufferData", totals)])
        self.assertEqual(tracks["/Sensors/sensor.power"], [(100, 1.5), (200, 2.5)])
        self.assertEqual(tracks["/CPU frames"][1][3]["status"], "partial")
        self.assertEqual(tracks["/Not measured"], [(200, 200, "it came early", {"frame": 1, "count": 1})])

    def test_perfetto_moves_an_unrelated_gpu_clock_to_its_frame(self):
        capture = Capture(clock="gpu")
        capture.record(begin=9000, end=9010)
        capture.record(begin=9050, end=9060)
        capture.frame(0, 100, 200)
        work = self.perfetto(self.save(capture))["/GPU queue 0 (on its own clock)/Work"]
        self.assertEqual([item[:2] for item in work], [(100, 110), (150, 160)])

    def test_a_damaged_file_is_read_as_far_as_it_is_whole(self):
        capture = Capture(("count", COUNT), version=1)
        capture.record(1)
        capture.block(99, b"from a later version")
        capture.record(2)
        whole = bytes(capture.bytes)
        capture.record(3)
        good = bytes(capture.bytes)
        capture.bytes = bytearray(whole)
        capture.block(RECORDS, bytes(32) + struct.pack("<I", 999) + bytes(28))
        for contents, warning in [
            (good[:-1], "is unfinished"),
            (good[:-1] + b"\xff", f"damaged at byte {len(whole)}: a checksum is wrong"),
            (capture.bytes, "missing string"),
        ]:
            (self.directory / "cut").write_bytes(contents)
            self.assertEqual([row["count"] for row in self.csv("cut")], ["1", "2"])
            self.assertIn(warning, self.warnings)

    def test_bad_input_is_named_and_nothing_is_overwritten(self):
        stored = STORED.read_bytes()
        files = {
            "good": stored,
            "newer": stored[:8] + b"\3" + stored[9:],
            "empty": b"",
            "out": b"earlier text",
        }
        for name, contents in {**files, "bare": stored[:16]}.items():
            (self.directory / name).write_bytes(contents)
        for arguments, message in [
            (["-o", "out", "newer"], "newer has format version 3"),
            (["-o", "out", "empty"], "empty is empty"),
            (["-o", "out", "bare"], "holds no measurements"),
            (["-o", "out", "absent"], "No such file"),
            (["-o", "out", "."], "a directory"),
            (["-o", "good", "out"], "not a Drawmeter capture"),
            (["-o", "good", "good"], "not overwritten"),
            (["-o", "absent/out", "good"], "cannot write absent/out"),
            (["-o", "/dev/full", "good"], "No space left"),
            (["--format", "xml", "good"], "csv, jsonl, perfetto or png"),
            (["--frames", "x", "good"], "not a list of frames"),
        ]:
            self.assertIn(message, self.drawmeter("export", "--format", "csv", *arguments, status=2).stderr)
        self.assertEqual({name: (self.directory / name).read_bytes() for name in files}, files)

    def test_long_work_shows_progress_on_a_terminal(self):
        capture = Capture()
        for _ in range(20):
            capture.record(label="x" * 100, repeat=2000)
        terminal = Terminal(self, "export", "--format", "csv", self.save(capture), stdout=subprocess.PIPE)
        # The export can only be as quick as its reader.
        with terminal.process.stdout as output:
            output.read(1)
            time.sleep(0.3)
            self.assertEqual(output.read().count(b"\n"), 40001)
        terminal.until(b"\rExporting: ")
        terminal.until(b"%\033[K\r\033[K")


if __name__ == "__main__":
    main()
