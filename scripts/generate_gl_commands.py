#!/usr/bin/env python3
"""Write layer/gl/generated/commands.inc from the OpenGL registry.

Usage: scripts/generate_gl_commands.py path/to/gl.xml
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, parse

OUTPUT = Path(__file__).resolve().parent.parent / "layer/gl/generated/commands.inc"
SUFFIX = "(ARB|EXT|OES|KHR|NVX?|AMD|ANGLE|APPLE)?"

# Commands that count or are measured, by class. Any other "Draw" of the registry is a draw.
CLASSES = {
    "DRAW": r"(Multi(Mode)?)?Draw(?!Buffer)\w+|Rect[dfisx]v?|Bitmap|EvalMesh[12]|EvalMaps|CallCommandList"
    r"|(Stencil|Cover|StencilThenCover)(Fill|Stroke)Path(Instanced)?",
    "DISPATCH": r"DispatchCompute\w*",
    "CLEAR": r"Clear|ClearBuffer(iv|uiv|fv|fi)",
    "TRANSFER": r"Blit(Named)?Framebuffer(Layers?)?|ClearNamedFramebuffer\w+|Clear(Named)?Buffer(Sub)?Data"
    r"|ClearTex(Sub)?Image|Copy(Image|(Named)?Buffer)SubData|NamedCopyBufferSubData|CopyPixels|Accum"
    r"|Copy(Multi)?Tex(ture)?(Sub)?Image[123]D|Generate(Texture|MultiTex)?Mipmap",
    "BARRIER": r"MemoryBarrier(ByRegion)?|TextureBarrier",
    "BIND_PROGRAM": r"UseProgram(Object)?|BindProgramPipeline|UseProgramStages",
    "BIND_FRAMEBUFFER": r"BindFramebuffer|DeleteFramebuffers|((Named)?Framebuffer)?DrawBuffers?",
    "ATTACH": r"(Named)?Framebuffer(Renderbuffer|Texture([123]D|Layer|Face|2DMultisample)?)"
    r"|(Named)?FramebufferTexture(Multisample)?MultiviewOVR",
}
# The field of struct dm_gl_call that each scalar parameter of a draw or dispatch fills.
CALL_FIELDS = {
    "mode": "mode",
    "count": "count",
    "type": "index_type",
    "first": "first",
    "instancecount": "instances",
    "primcount": "instances",
    "basevertex": "base_vertex",
    "baseinstance": "base_instance",
    "drawcount": "draws",
    "num_groups_x": "groups[0]",
    "num_groups_y": "groups[1]",
    "num_groups_z": "groups[2]",
    "group_count_x": "groups[0]",
    "group_count_y": "groups[1]",
    "group_count_z": "groups[2]",
}
# Commands whose parameter `id` is one of the application's query names.
TAKES_QUERY = (
    r"(Multicast)?GetQuery(Buffer)?Object(i|ui|i64|ui64)v|BeginConditionalRenderNVX|QueryObjectParameterui"
    r"|GetOcclusionQueryu?iv"
)
# Commands whose second parameter is such a name if their first says so.
LABELS = r"(Get)?ObjectLabel|LabelObject"
# Commands that go to the function dm_gl_<name>, which is also given the driver's.
HANDLED = (
    r"GetError|GetStringi?|Get(Integer|Integer64|Boolean|Float|Double)v|(Gen|Create|Delete)(Occlusion)?Queries"
    r"|Is(Occlusion)?Query|(Begin|End)(Occlusion)?Query|(Begin|End)QueryIndexed|QueryCounter|GetQuery(Indexed)?iv"
    r"|Begin|End|NewList|EndList|CallLists?|DeleteLists"
    r"|CreateShaderProgramv(?!EXT)|(Begin|End)ConditionalRender(?!NVX)"
    r"|(Push|Pop)(DebugGroup|GroupMarker)"
)
SAME_HANDLER = {"GenOcclusionQueries": "GenQueries", "DeleteOcclusionQueries": "DeleteQueries"}
SAME_HANDLER |= {"IsOcclusionQuery": "IsQuery"}
# Commands that we supply ourselves, and that the driver may have too.
OWN = r"\w*Perf(Query|Counter)\w*INTEL|\w*PerfMonitor\w*AMD"
# Commands that we only call.
CALLED = (
    r"Bind(Buffer|Renderbuffer)|GetFramebufferAttachmentParameteriv|GetAttachedShaders|GetShaderSource"
    r"|Is(Program|Shader|Enabled|Texture|Renderbuffer)|Get(Named)?RenderbufferParameteriv|ReadBuffer|PixelStorei"
    r"|GetTex(ture)?LevelParameteriv|Gen(Frame|Render)buffers|DeleteRenderbuffers|(Enable|Disable)i?|CheckFramebufferStatus|ActiveTexture"
    r"|GetActiveUniform|GetUniformLocation|GetUniformiv|GetBufferParameteriv|GetProgramPipelineiv|PixelTransferf"
)
FENCE_WAITS = r"ClientWaitSync|FinishFence"
# Commands that may hold the thread up, by their kind of event.
EVENTS = {
    "COMPILE": r"CompileShader|LinkProgram|ProgramBinary|SpecializeShader|ProgramString"
    r"|Get(Shader|Program)iv",
    "ALLOCATE": r"Tex(ture)?Storage[123]D(Multisample)?|TexImage[23]DMultisample"
    r"|(Named)?RenderbufferStorage(Multisample)?",
    "WAIT": FENCE_WAITS + r"|Map(Named)?Buffer(Range)?",
    "UPLOAD": r"(Compressed)?Tex(ture)?(Sub)?Image[123]D|(Named)?Buffer(Data|SubData|Storage)",
    "READBACK": r"Readn?Pixels|Getn?(Compressed)?Tex(ture)?(Sub)?Image|Get(Named)?BufferSubData",
}


@dataclass
class Command:
    name: str
    result: str
    parameters: dict[str, str]  # Declarations, by name.

    def match(self, pattern: str) -> re.Match[str] | None:
        return re.fullmatch(f"gl({pattern}){SUFFIX}", self.name)

    def row(self, kind: str, *details: str) -> str:
        declared = ", ".join(self.parameters.values()) or "void"
        words = [self.result, self.name, f"({declared})", f"({', '.join(self.parameters)})", *details]
        return f"DM_GL_{kind}({', '.join(words)})"


def read(element: Element) -> Command:
    name = element.findtext("proto/name", "")
    result = "".join(element.findall("proto")[0].itertext()).removesuffix(name).strip()
    parameters = {p.findtext("name", ""): "".join(p.itertext()) for p in element.findall("param")}
    return Command(name, result, parameters)


def call_fields(command: Command) -> list[str]:
    """What a draw or dispatch says of its size and its geometry."""
    if command.match(CLASSES["ATTACH"]):
        return [".mode = target" if "target" in command.parameters else ".offset = framebuffer"]
    if not re.search("Draw(Range)?(Arrays|Elements|MeshTasks|TransformFeedback)|Dispatch", command.name):
        return []
    fields = [".is_indexed = true"] if "Elements" in command.name else []
    fields += [".is_mesh = true"] if "MeshTasks" in command.name else []
    for name, declaration in command.parameters.items():
        field = "draws" if name == "primcount" and "Multi" in command.name else CALL_FIELDS.get(name)
        if name in ("indices", "indirect") and declaration.count("*") < 2:
            fields += [f".offset = (uintptr_t){name}"] + [".is_indirect = true"] * (name == "indirect")
        elif name == "count" and "*" in declaration:
            fields.append(".counts = count")
        elif field and "*" not in declaration and "GLintptr" not in declaration:
            fields.append(f".{field} = {name}")
    if "mode" in command.parameters and "*" not in command.parameters["mode"]:
        fields.append(".has_mode = true")
    if any(field.startswith(".instances") for field in fields):
        fields.append(".is_instanced = true")
    return fields


def event_details(command: Command, kind: str) -> list[str]:
    """The event's kind, and its fields of struct dm_gl_event."""
    has = command.parameters
    if kind == "COMPILE":
        if command.name == "glLinkProgramARB":
            return [kind, ".program = programObj"]
        subjects = [f".{name} = {name}" for name in ("shader", "program") if name in has]
        return [kind, *subjects, *[".only_if_slow = true"] * command.name.startswith("glGet")]
    fields = [f".bytes = (uint64_t){name}" for name in ("size", "imageSize") if name in has]
    if {"format", "type", "width"} <= has.keys():
        extent = ", ".join(name if name in has else "1" for name in ("width", "height", "depth"))
        fields = [f".bytes = dm_gl_pixel_bytes(format, type, {extent})"]
    if command.match(FENCE_WAITS):
        fields.append(".waits_for_work = true")
    if kind == "UPLOAD" and "Sub" not in command.name:
        kind = f"UPLOAD_OR_ALLOCATE({next(name for name in ('pixels', 'data', 'bits') if name in has)})"
    return [kind, *fields]


def row(command: Command) -> str | None:
    for kind, pattern in CLASSES.items():
        if command.match(pattern):
            return command.row("COUNTED", kind, *call_fields(command))
    for kind, pattern in EVENTS.items():
        if command.match(pattern):
            return command.row("TIMED", *event_details(command, kind))
    if command.match("Finish|Flush"):
        return command.row("FLUSHES", "true" if command.name == "glFinish" else "false")
    if command.match(TAKES_QUERY):
        waits = "pname == GL_QUERY_RESULT" if command.match(r"GetQueryObject\w+") else "false"
        return command.row("TAKES_QUERY", "id", "true", waits)
    if command.match(LABELS):
        kind, name, *_ = command.parameters
        return command.row("TAKES_QUERY", name, f"dm_gl_names_a_query({kind})", "false")
    if handled := command.match(HANDLED):
        handler = SAME_HANDLER.get(handled[1], handled[1])
        return command.row("HANDLED", f"dm_gl_{handler}({', '.join(['real', *command.parameters])})")
    if command.match(OWN):
        return command.row("OWN")
    return command.row("CALLED") if re.fullmatch(f"gl({CALLED})", command.name) else None


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    commands = map(read, parse(sys.argv[1]).getroot().findall("commands/command"))
    rows = filter(None, map(row, sorted(commands, key=lambda command: command.name)))
    notice = "/* Generated from gl.xml by scripts/generate_gl_commands.py. Do not edit. */"
    OUTPUT.write_text("\n".join([notice, *rows, ""]))


if __name__ == "__main__":
    main()
