"""Reads the PNG files that the command writes, by the format's specification and without libpng."""

import struct
import zlib


def paeth(left, above, corner):
    return min((left, above, corner), key=lambda value: abs(left + above - corner - value))


def read_png(data):
    """Rows of (red, green, blue) pixels."""
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    width, height, *form = struct.unpack_from(">II5B", data, 16)
    assert form == [8, 2, 0, 0, 0], form
    packed, offset = b"", 8
    while offset < len(data):
        size, kind = struct.unpack_from(">I4s", data, offset)
        packed += data[offset + 8 : offset + 8 + size] if kind == b"IDAT" else b""
        offset += size + 12
    filtered, stride = zlib.decompress(packed), 3 * width + 1
    rows, above = [], bytes(stride + 2)
    for y in range(height):
        method, row = filtered[y * stride], bytearray(3) + filtered[y * stride + 1 : (y + 1) * stride]
        for i in range(3, len(row) if method else 0):
            left, up = row[i - 3], above[i]
            guess = paeth(left, up, above[i - 3]) if method == 4 else (left, up, (left + up) // 2)[method - 1]
            row[i] = (row[i] + guess) % 256
        rows.append([tuple(row[i : i + 3]) for i in range(3, len(row), 3)])
        above = row
    return rows
