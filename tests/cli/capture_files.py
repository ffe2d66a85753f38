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
STRINGS, FACTS, COLUMNS, RECORDS, FRAMES, HOT_SPOTS, END = range(1, 8)
COUNT, RATIO, NANOSECONDS = 0, 1, 3
EVERY_PASS = 2**32 - 1
TEXTS = ("name", "label", "pass_name", "pipeline", "shaders", "command_buffer")
NUMBERS = ("begin", "end", "frame", "render_pass", "counter_pass", "queue", "kind", "status")

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
xxh3.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
xxh3.restype = ctypes.c_uint64


class Capture:
    """Columns are (id, unit) or (id, unit, counter pass). Ratios are floats."""

    def __init__(self, *columns, **facts):
        self.bytes = bytearray(b"DMCAPTUR" + struct.pack("<II", 1, 0))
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
        assert not fields, fields
        self.block(RECORDS, (numbers + texts + struct.pack(self.value_format, *values)) * repeat)

    def frame(self, number, begin, end, submits=1, submit=0, present=0, wait=0, gpu=0):
        self.block(FRAMES, struct.pack("<II6Q", number, submits, begin, end, submit, present, wait, gpu))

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
