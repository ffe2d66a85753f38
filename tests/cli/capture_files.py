"""Builds captures from the manual's capture-format.md alone, to check the page and the reader alike."""

import ctypes
import os
import pty
import select
import struct
import subprocess
import termios

from harness import DRAWMETER, SOURCE

STORED = SOURCE / "tests/capture_file/version-1.dmc"
STRINGS, FACTS, COLUMNS, RECORDS, FRAMES, HOT_SPOTS, END, PACKED_RECORDS = range(1, 9)
GAPS, EVENTS, PROPERTIES, STATISTICS, SENSORS, BLOB, BYTES = range(9, 16)
EVENT_KINDS = ("compile", "allocate", "wait", "swapchain", "upload", "readback", "own", "other")
PICTURE, FOOTPRINT, SPIRV, GLSL = range(4)
COUNT, RATIO, NANOSECONDS = 0, 1, 3
EVERY_PASS = EVERY_FRAME = 2**32 - 1
TEXTS = ("name", "label", "pass_name", "pipeline", "shaders", "command_buffer")
NUMBERS = ("begin", "end", "frame", "render_pass", "counter_pass", "queue", "kind", "status")

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
xxh3.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
xxh3.restype = ctypes.c_uint64


class Capture:
    """Columns are (id, unit) or (id, unit, counter pass). Ratios are floats."""

    def __init__(self, *columns, version=2, **facts):
        self.version = version
        self.bytes = bytearray(b"DMCAPTUR" + struct.pack("<II", version, 0))
        self.numbers = {b"": 0}
        self.value_format = "<" + "".join("d" if column[1] == RATIO else "Q" for column in columns)
        facts = {"program": "game", "device": "Test GPU", "clock": "host", **facts}
        self.block(FACTS, b"".join(self.strings(key, value) for key, value in facts.items()))
        self.block(COLUMNS, b"".join(self.column(*column) for column in columns))

    def block(self, kind, payload=b""):
        checksum = xxh3(payload, len(payload), kind) or 1
        self.bytes += struct.pack("<IIQ", kind, len(payload), checksum) + payload + bytes(-len(payload) % 8)

    def strings(self, *texts):
        texts = [text.encode() if isinstance(text, str) else text for text in texts]
        for text in texts:
            if text not in self.numbers:
                self.numbers[text] = len(self.numbers)
                self.block(STRINGS, text + b"\0")
        return b"".join(struct.pack("<I", self.numbers[text]) for text in texts)

    def column(self, name, unit, counter_pass=EVERY_PASS):
        return self.strings(name, "") + struct.pack("<IBBH", counter_pass, unit, unit == RATIO, 0)

    def record(self, *values, repeat=1, **fields):
        numbers = struct.pack("<QQIIIHBB", *(fields.pop(name, 0) for name in NUMBERS))
        texts = self.strings(*(fields.pop(name, "") for name in TEXTS))
        if self.version > 1:
            texts += struct.pack(
                "<IIQ", *(fields.pop(name, 0) for name in ("count", "instances", "geometry"))
            )
        assert not fields, fields
        self.block(RECORDS, (numbers + texts + struct.pack(self.value_format, *values)) * repeat)

    def frame(
        self,
        number,
        begin,
        end,
        submits=1,
        submit=0,
        present=0,
        wait=0,
        gpu=0,
        cpu=0,
        queued=0,
        thread=0,
        status=0,
    ):
        entry = struct.pack("<II6Q", number, submits, begin, end, submit, present, wait, gpu)
        later_fields = struct.pack("<QQII", cpu, queued, thread, status)
        self.block(FRAMES, entry + (later_fields if self.version > 1 else b""))

    def gap(self, frame, reason, counters="", subject="", count=1):
        self.block(GAPS, struct.pack("<II", frame, count) + self.strings(reason, counters, subject, ""))

    def event(self, frame, kind, name, begin, end, thread=0, shaders="", size=0, calls=1, flags=0):
        numbers = struct.pack(
            "<3Q3I2H", begin, end, size, frame, thread, calls, EVENT_KINDS.index(kind), flags
        )
        self.block(EVENTS, numbers + self.strings(name, shaders))

    def properties(self, frame, position, values):
        place = struct.pack("<II", frame, position)
        self.block(
            PROPERTIES, b"".join(place + self.strings(key, str(value)) for key, value in values.items())
        )

    def statistic(self, shaders, stage, name, value, common_name="", pipeline="", description=""):
        texts = self.strings(shaders, pipeline, stage, name, common_name, description)
        self.block(STATISTICS, texts + struct.pack("<d", value))

    def sensor(self, frame, name, value):
        self.block(SENSORS, struct.pack("<I", frame) + self.strings(name) + struct.pack("<d", value))

    def blob(
        self, kind, data, frame=0, position=0, render_pass=0, box=(0, 0, 0, 0), scale=1, name="", note=""
    ):
        """`data` is bytes, or a list of 32-bit pixels."""
        data = data if isinstance(data, bytes) else struct.pack(f"<{len(data)}I", *data)
        numbers = struct.pack("<QIHH8I", 0, len(data), kind, 0, frame, position, render_pass, *box, scale)
        self.block(BLOB, numbers + self.strings(name, note))
        for start in range(0, len(data), 1 << 20):
            self.block(BYTES, data[start : start + (1 << 20)])

    def hot_spot(self, shader, function, file, *line_and_counts):
        self.block(HOT_SPOTS, self.strings(shader, function, file) + struct.pack("<I3Q", *line_and_counts))

    def save(self, path, finished=True):
        if finished:
            self.block(END)
        path.write_bytes(self.bytes)
        return path


class Terminal:
    """The command on a terminal of its own."""

    def __init__(self, test, *arguments, size=(24, 100), stdout=None):
        self.keyboard, self.device = pty.openpty()
        termios.tcsetwinsize(self.device, size)
        self.seen = b""
        self.process = subprocess.Popen(
            [DRAWMETER, *arguments],
            cwd=test.directory,
            stdin=self.device,
            stdout=stdout or self.device,
            stderr=self.device,
        )
        test.addCleanup(self.close)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)
        os.close(self.device)

    def until(self, text):
        """Returns what was printed before the text, and moves past it."""
        for _ in range(1000):
            if text in self.seen or not select.select([self.keyboard], [], [], 60)[0]:
                break
            self.seen += os.read(self.keyboard, 1 << 16)
        assert text in self.seen, f"{text} never came, only {self.seen[-1000:]}"
        before, _, self.seen = self.seen.partition(text)
        return before

    def press(self, keys):
        os.write(self.keyboard, keys)
