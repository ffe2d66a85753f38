"""Decodes packed records by the manual's capture-format.md alone, and compares them with the export."""

import csv
import itertools
import struct

from capture_files import COLUMNS, PACKED_RECORDS
from harness import SAMPLE, Test, main

FIELDS = 17
WRAP = 2**64


def blocks_of(content):
    at = 16
    while at < len(content):
        kind, size = struct.unpack_from("<II", content, at)
        yield kind, content[at + 16 : at + 16 + size]
        at += 16 + size + -size % 8


def unsigned(stream):
    number = shift = 0
    while (byte := next(stream)) >= 128:
        number, shift = number | (byte - 128) << shift, shift + 7
    return number | byte << shift


def difference(stream):
    number = unsigned(stream)
    return -(number + 1) // 2 if number % 2 else number // 2


def bits(byte):
    return [bit for bit in range(8) if byte >> bit & 1]


def change(row, begin, end, stream):
    for first in range(begin, end, 64):
        for group in bits(next(stream)):
            for word in (first + 8 * group + bit for bit in bits(next(stream))):
                row[word] = (row[word] + difference(stream)) % WRAP


def values_of(words, are_doubles):
    for word, is_double in zip(words, are_doubles):
        if is_double and 64 <= word < 2**52:
            yield words[word % 64] / (word // 64)
        else:
            yield struct.unpack("<d", struct.pack("<Q", word))[0] if is_double else word


def packed_values(content):
    rows, distance, are_doubles = [], 0, []
    for kind, payload in blocks_of(content):
        if kind == COLUMNS:
            are_doubles = list(payload[13::16])
        if kind != PACKED_RECORDS:
            continue
        count, _, _, starts_afresh, _ = struct.unpack_from("<IIIHH", payload)
        rows, distance = ([], 0) if starts_afresh else (rows, distance)
        stream = iter(payload[16:])
        for _ in range(count):
            distance += difference(stream)
            row = list(rows[-distance]) if distance else [0] * (FIELDS + len(are_doubles))
            change(row, 0, FIELDS, stream)
            change(row, FIELDS, len(row), itertools.islice(stream, unsigned(stream)))
            rows.append(row)
            yield list(values_of(row[FIELDS:], are_doubles))


class PackedFormatTest(Test):
    def test_the_manual_is_enough_to_read_a_real_capture(self):
        self.drawmeter("run", "-o", "out", "--", SAMPLE)
        decoded = list(packed_values((self.directory / "out").read_bytes()))
        _, *exported = csv.reader(self.drawmeter("export", "--format", "csv", "out").stdout.splitlines())
        self.assertGreaterEqual(len(decoded), 2 * 5)
        self.assertEqual(len(decoded), len(exported))
        for values, row in zip(decoded, exported):
            printed = [float(cell or "nan") for cell in row[-len(values) :]]
            self.assertEqual([repr(float(value)) for value in values], list(map(repr, printed)))


if __name__ == "__main__":
    main()
