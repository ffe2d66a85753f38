#!/usr/bin/env python3
"""Write layer/vulkan/core/generated/ from a Vulkan registry.

Usage: scripts/generate_registry.py path/to/vk.xml

The output is committed and names no Vulkan type, so a layer built with old headers still
understands applications that were written against this registry.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, parse

OUTPUT = Path(__file__).resolve().parent.parent / "layer/vulkan/core/generated"

# The first match gives the class. None: hooked by hand, or not at all.
COMMAND_CLASSES: list[tuple[str, str | None]] = [
    (r"BeginRender(Pass2?|ing)$|NextSubpass|ExecuteCommands|BindPipeline$|BindShaders", None),
    (r"(Begin|End)Query|ResetQueryPool|CopyQueryPoolResults", None),
    (r"EndRender(Pass|ing)", "END_PASS"),
    (r"Begin(VideoCoding|PerTileExecution)", "BAR_QUERIES"),
    (r"End(VideoCoding|PerTileExecution)", "ALLOW_QUERIES"),
    (r"ExecuteGeneratedCommands|DrawCluster|SubpassShading", "OPAQUE"),
    (r"DrawMeshTasks", "MESH_DRAW"),
    (r"Draw", "DRAW"),
    (r"Dispatch(Base|Indirect)?\d?(KHR)?$", "DISPATCH"),
    (r"TraceRays", "TRACE_RAYS"),
    (r"Dispatch|Cu(da)?LaunchKernel", "OPAQUE"),
    (r"PipelineBarrier|WaitEvents", "BARRIER"),
    (r"Build|Preprocess|OpticalFlow|ConvertCooperative", "BUILD"),
    (r"Copy|Blit|Clear|Resolve|Fill|Update(Buffer|Memory)|Decompress", "TRANSFER"),
]

C_SIZES = {
    "char": 1, "uint8_t": 1, "int8_t": 1, "uint16_t": 2, "int16_t": 2,
    "uint32_t": 4, "int32_t": 4, "int": 4, "float": 4,
    "uint64_t": 8, "int64_t": 8, "double": 8,
}  # fmt: skip
POINTER = 0


@dataclass(frozen=True)
class Abi:
    pointer_size: int
    largest_alignment: int


ABIS = [Abi(8, 8), Abi(4, 4), Abi(4, 8)]


class ForeignType(Exception):
    """A type that another platform's headers define."""


def is_vulkan(element: Element) -> bool:
    return "vulkan" in element.get("api", "vulkan").split(",")


def name_of(element: Element) -> str:
    return element.get("name") or element.findtext("name") or element.findtext("proto/name") or ""


def declaration_of(field: Element) -> str:
    parts = [("" if child.tag == "comment" else child.text or "") + (child.tail or "") for child in field]
    return (field.text or "") + "".join(parts)


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


class Registry:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.types = {name_of(t): t for t in root.findall("types/type") if is_vulkan(t)}
        self.commands = {name_of(c): c for c in root.findall("commands/command") if is_vulkan(c)}
        self.wide_enums = {name_of(e) for e in root.findall("enums[@bitwidth='64']")}
        self.values = {name_of(e): e.get("value", "") for e in root.findall("enums/enum[@value]")}
        self.published: set[str] = set()
        for block in root.findall("feature") + root.findall("extensions/extension"):
            if is_vulkan(block) and "vulkan" in block.get("supported", "vulkan").split(","):
                self.add_block(block)

    def add_block(self, block: Element) -> None:
        for entry in (e for group in block.findall("require") if is_vulkan(group) for e in group):
            self.published.add(name_of(entry))
            if "offset" in entry.attrib:
                extension = int(entry.get("extnumber") or block.attrib["number"])
                value = 1_000_000_000 + (extension - 1) * 1000 + int(entry.attrib["offset"])
                self.values[name_of(entry)] = str(value)
            elif "value" in entry.attrib:
                self.values[name_of(entry)] = entry.attrib["value"]

    def version(self) -> str:
        major_minor = max(f.attrib["number"] for f in self.root.findall("feature") if is_vulkan(f))
        return f"{major_minor}.{declaration_of(self.types['VK_HEADER_VERSION']).split()[-1]}"

    def resolve(self, name: str) -> str:
        while name in self.types and "alias" in self.types[name].attrib:
            name = self.types[name].attrib["alias"]
        return name

    def scalar_size(self, name: str) -> int:
        """In bytes, or POINTER."""
        name = self.resolve(name)
        if name in C_SIZES:
            return C_SIZES[name]
        definition = self.types[name]
        category, base = definition.get("category"), definition.findtext("type")
        if name == "size_t" or category == "funcpointer" or base == "VK_DEFINE_HANDLE":
            return POINTER
        if category == "handle" or name in self.wide_enums:
            return 8
        if category == "enum":
            return 4
        if category in ("basetype", "bitmask") and base:
            return POINTER if "*" in declaration_of(definition) else self.scalar_size(base)
        raise ForeignType(name)

    def field_layout(self, field: Element, abi: Abi) -> tuple[int, int]:
        """Size and alignment."""
        declaration, name = declaration_of(field), self.resolve(field.findtext("type", ""))
        if "*" in declaration:
            size = alignment = abi.pointer_size
        elif self.types[name].get("category") in ("struct", "union"):
            size, alignment = self.layout(self.types[name], abi)
        else:
            size = self.scalar_size(name) or abi.pointer_size
            alignment = min(size, abi.largest_alignment)
        for length in re.findall(r"\[(\w+)\]", declaration):
            size *= int(self.values.get(length, length))
        return size, alignment

    def layout(self, structure: Element, abi: Abi) -> tuple[int, int]:
        end, widest = 0, 1
        for field in filter(is_vulkan, structure.findall("member")):
            if ":" in declaration_of(field):
                raise ValueError(f"{name_of(structure)} has a bit-field")
            size, alignment = self.field_layout(field, abi)
            start = 0 if structure.get("category") == "union" else round_up(end, alignment)
            end, widest = max(end, start + size), max(widest, alignment)
        return round_up(end, widest), widest

    def parameter_type(self, parameter: Element) -> str:
        """A plain type that every calling convention passes as it does the real one."""
        name = parameter.findtext("type", "")
        if re.search(r"[*\[]", declaration_of(parameter)):
            return "const void *"
        if name == "float":
            return "float "
        return {POINTER: "const void *", 4: "uint32_t ", 8: "uint64_t "}[self.scalar_size(name)]


def structure_rows(registry: Registry) -> list[str]:
    rows = []
    for name, structure in registry.types.items():
        tag = structure.find("member[@values]")
        is_input = structure.get("structextends") and not structure.get("returnedonly")
        if tag is None or not is_input or name not in registry.published:
            continue
        try:
            sizes = ", ".join(str(registry.layout(structure, abi)[0]) for abi in ABIS)
        except ForeignType:
            continue
        rows.append((int(registry.values[tag.attrib["values"]]), f"{name}, {sizes}"))
    return [f"DM_STRUCTURE({value}, {row})" for value, row in sorted(rows)]


def command_class(name: str, command: Element) -> str | None:
    if command.findtext("proto/type") != "void":
        return None
    for pattern, kind in COMMAND_CLASSES:
        if re.match(f"vkCmd({pattern})", name):
            return kind
    return "OTHER" if re.search("action|synchronization", command.get("tasks", "")) else None


def command_rows(registry: Registry) -> list[str]:
    rows = []
    for name in sorted(n for n in registry.commands if n.startswith("vkCmd") and n in registry.published):
        original = registry.commands[name].get("alias", name)
        command = registry.commands[original]
        kind = command_class(original, command)
        if kind is None:
            rows.append(f"DM_PLAIN_COMMAND({name})")
            continue
        rest = list(filter(is_vulkan, command.findall("param")))[1:]
        parameters = "".join(f", {registry.parameter_type(p)}p{i}" for i, p in enumerate(rest))
        arguments = "".join(f", p{i}" for i in range(len(rest)))
        rows.append(f"DM_COMMAND({name}, {kind}, (void *handle{parameters}), (handle{arguments}))")
    return rows


def format_rows(registry: Registry) -> list[str]:
    sizes = [
        (int(registry.values[name_of(entry)]), entry.attrib["blockSize"])
        for entry in registry.root.findall("formats/format")
        if name_of(entry) in registry.values and "blockExtent" not in entry.attrib
    ]
    return [f"DM_FORMAT({value}, {size})" for value, size in sorted(sizes)]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    registry = Registry(parse(sys.argv[1]).getroot())
    notice = f"/* Generated from vk.xml {registry.version()} by scripts/generate_registry.py. Do not edit. */"
    for name, legend, rows in [
        (
            "structures",
            "sType, name, size with 64-bit pointers, on i386, on other 32-bit ABIs",
            structure_rows,
        ),
        ("commands", "In strcmp order: name, class, parameters, arguments", command_rows),
        ("formats", "VkFormat, bytes per texel", format_rows),
    ]:
        (OUTPUT / f"{name}.inc").write_text("\n".join([notice, f"/* {legend} */", *rows(registry), ""]))


if __name__ == "__main__":
    main()
