#!/usr/bin/env python3
"""Check that includes point one way: between folders always, and between modules nearly always.

usage: scripts/check_includes.py FILE...    A module is a header with the source file of the same name.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

Graph = dict[str, set[str]]

LARGEST_MODULE_CYCLE = 4
# A folder may use those of earlier lines. One that is not named belongs to the nearest named folder above it.
ORDER = [
    ["base"],
    ["metrics"],
    ["capture_file"],
    ["layer/session", "layer/spirv"],
    ["layer/vulkan/core"],
    ["layer/vulkan/objects"],
    ["layer/vulkan/measure"],
    ["layer/vulkan/submit"],
    ["layer/vulkan/*", "layer/vulkan/sources/*", "layer/gl"],
    ["layer/vulkan"],
    ["cli"],
]


def place_of(folder: str) -> tuple[int, str]:
    """The folder's line in ORDER, and the named folder that it belongs to."""
    for above in [PurePath(folder), *PurePath(folder).parents]:
        for line, names in enumerate(ORDER):
            if str(above) in names or f"{above.parent}/*" in names:
                return line, str(above)
    return len(ORDER), ""


def reachable(graph: Graph, start: str) -> set[str]:
    found: set[str] = set()
    waiting = [start]
    while waiting:
        fresh = graph.get(waiting.pop(), set()) - found
        found |= fresh
        waiting += fresh
    return found


def cycles(graph: Graph) -> set[tuple[str, ...]]:
    reach = {node: reachable(graph, node) for node in graph}
    return {
        tuple(sorted(n for n in reach[node] if node in reach.get(n, ())))
        for node in graph
        if node in reach[node]
    }


def faults(paths: list[str]) -> Iterator[str]:
    modules: Graph = defaultdict(set)
    folders: Graph = defaultdict(set)
    for user in map(PurePath, paths):
        with open(user, encoding="utf-8") as file:
            includes = re.findall(r'^#include "(\w+/.+)"', file.read(), re.MULTILINE)
        for used in map(PurePath, includes):
            modules[str(user.with_suffix(""))] |= {str(used.with_suffix(""))} - {str(user.with_suffix(""))}
            folders[str(user.parent)] |= {str(used.parent)} - {str(user.parent)}
            (line, home), (used_line, used_home) = place_of(str(user.parent)), place_of(str(used.parent))
            if home != used_home and used_line >= line:
                yield f"{user} includes {used}, against the order of the folders"
    for cycle in sorted(cycles(folders)):
        yield f"these folders include each other: {', '.join(cycle)}"
    for cycle in sorted(cycles(modules)):
        if len(cycle) > LARGEST_MODULE_CYCLE:
            yield f"these {len(cycle)} modules include each other: {', '.join(cycle)}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(sys.argv[1:])) or None)
