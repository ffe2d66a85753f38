#!/usr/bin/env python3
"""Write layer/gl/generated/commands.inc from the OpenGL registry.

Usage: scripts/generate_gl_commands.py path/to/gl.xml
"""

import re
import sys
from pathlib import Path
from xml.etree.ElementTree import Element, parse

OUTPUT = Path(__file__).resolve().parent.parent / "layer/gl/generated/commands.inc"
SUFFIX = "(ARB|EXT|OES|KHR|NV|AMD|ANGLE)?"

# Commands that count or are measured, by class.
CLASSES = {
    "DRAW": r"(Multi)?Draw(Arrays|Elements|RangeElements|TransformFeedback|MeshTasks)\w*|Rect[dfis]v?"
    r"|DrawPixels|Bitmap",
    "CALL_LIST": r"CallLists?",
    "DISPATCH": r"DispatchCompute\w*",
    "CLEAR": r"Clear|ClearBuffer(iv|uiv|fv|fi)",
    "TRANSFER": r"Blit(Named)?Framebuffer|ClearNamedFramebuffer\w+|Clear(Named)?Buffer(Sub)?Data"
    r"|ClearTex(Sub)?Image|Copy(Image|(Named)?Buffer)SubData|CopyTex(ture)?(Sub)?Image[123]D|CopyPixels"
    r"|Generate(Texture)?Mipmap",
    "BARRIER": r"MemoryBarrier(ByRegion)?|TextureBarrier",
    "BIND_PROGRAM": r"UseProgram(Object)?|BindProgramPipeline",
    "BIND_FRAMEBUFFER": r"BindFramebuffer",
}
# Commands whose first parameter is one of the application's query names.
TAKES_QUERY = r"GetQuery(Buffer)?Object(i|ui|i64|ui64)v|BeginConditionalRender"
# Commands that go to the function dm_gl_<name>, which is also given the driver's.
HANDLED = (
    r"GetError|GetStringi?|GetInteger(64)?v|(Gen|Create|Delete)Queries|IsQuery|(Begin|End)Query(Indexed)?"
    r"|QueryCounter|GetQuery(Indexed)?iv|Begin|End|NewList|EndList|Finish|Flush|LinkProgram"
    r"|(Push|Pop)(DebugGroup|GroupMarker)"
)
# Commands that we supply ourselves, and that the driver may have too.
OWN = r"\w*Perf(Query|Counter)\w*INTEL|\w*PerfMonitor\w*AMD"
# Commands that we only call.
CALLED = (
    r"BindBuffer|GetFramebufferAttachmentParameteriv|GetAttachedShaders|GetShader(iv|Source)|GetObjectLabel"
    r"|IsProgram"
)


def row(command: Element) -> str | None:
    name = command.findtext("proto/name", "")
    result = "".join(command.findall("proto")[0].itertext()).removesuffix(name).strip()
    parameters = command.findall("param")
    declared = ", ".join("".join(p.itertext()) for p in parameters) or "void"
    names = [p.findtext("name", "") for p in parameters]

    def matches(pattern: str) -> re.Match[str] | None:
        return re.fullmatch(f"gl({pattern}){SUFFIX}", name)

    signature = f"{result}, {name}, ({declared})"
    for kind, pattern in CLASSES.items():
        if matches(pattern) and not re.search("APPLE|ATI|IBM", name):
            return f"DM_GL_COUNTED({signature}, ({', '.join(names)}), {kind})"
    if matches(TAKES_QUERY):
        return f"DM_GL_TAKES_QUERY({signature}, ({', '.join(names)}), {names[0]})"
    if handled := matches(HANDLED):
        return f"DM_GL_HANDLED({signature}, ({', '.join(['real', *names])}), {handled[1]})"
    if matches(OWN):
        return f"DM_GL_OWN({signature})"
    return f"DM_GL_CALLED({signature})" if re.fullmatch(f"gl({CALLED})(KHR)?", name) else None


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    commands = parse(sys.argv[1]).getroot().findall("commands/command")
    rows = filter(None, map(row, sorted(commands, key=lambda c: c.findtext("proto/name", ""))))
    notice = "/* Generated from gl.xml by scripts/generate_gl_commands.py. Do not edit. */"
    OUTPUT.write_text("\n".join([notice, *rows, ""]))


if __name__ == "__main__":
    main()
