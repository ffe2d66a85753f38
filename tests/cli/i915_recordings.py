"""Builds the files of i915-perf-recorder."""

import struct

CLOCKS = 50_000
TICKS = 38_400  # A millisecond.


def record(kind, payload=b""):
    return struct.pack("<IHH", kind, 0, 8 + len(payload)) + payload


def header(symbol="RenderBasic", pci_id=0x7D55, report_format=12, cores=0xFF, version=1, hertz=38_400_000):
    device = struct.pack(
        "<Q7I256s40sI",
        hertz,
        pci_id,
        4,
        300 * 10**6,
        2 * 10**9,
        0,
        0,
        report_format,
        symbol.encode(),
        b"0" * 36,
        0,
    )
    topology = struct.pack("<8H", 0, 1, 8, 16, 1, 1, 2, 2) + bytes([1, cores]) + b"\xff" * 16 + bytes(6)
    return (
        record(65536, struct.pack("<II", version, 0))
        + record(65537, device)
        + record(65538, topology)
        + correlation(0)
    )


def correlation(step):
    return record(65539, struct.pack("<QQ", 10**9 + step * 10**6, 2**32 - TICKS + step * TICKS))


def sample(step):
    """Word n counts 100 n per step, and every field wraps during the second step."""
    words = [(100 * n * (step - 2) + 1) % 2**32 for n in range(64)]
    words[:4] = [1 << 19, (TICKS * (step - 2) + TICKS + 1) % 2**32, 7, (CLOCKS * (step - 2) + 1) % 2**32]
    for n in (41, 42, 43, 44, 45, 47):
        words[n] = 2**32 - 1 if step < 2 else 0
    return record(1, struct.pack("<64I", *words))


SAMPLES = b"".join(sample(step) for step in range(4))
