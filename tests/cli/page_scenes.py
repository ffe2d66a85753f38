"""Captures for the page, whose pictures and costs follow from arithmetic."""

from capture_files import EVERY_FRAME, FOOTPRINT, GLSL, PICTURE
from report_scenes import HOSTILE, MS, draw, scene

PARTIAL, PERTURBED = 1, 8
DISPATCH = 1
LIT = "vs=1111111111111111 fs=2222222222222222"
GAME = [
    draw("Shadows", 2 * MS, fragments=30_000, pass_name="shadow", pipeline="depth", shaders="vs=cc"),
    draw("Scene/Trees", 3 * MS, fragments=5_000, render_pass=2, pipeline="lit", count=300, geometry=1),
    draw("Scene/Trees", 1 * MS, fragments=7_000, render_pass=2, pipeline="lit", count=900, geometry=2),
    draw("Scene/Rocks", 4 * MS - 1000, fragments=9_000, render_pass=2, pipeline="lit"),
]
# 150 draws that take ever longer, in two passes that are known only by their size.
CROWD = [
    draw(f"Thing {i}", 1000 * (i + 1) ** 2, fragments=9000 - i, render_pass=1 + i % 2, pass_name="1280x720")
    for i in sorted(range(150), key=lambda i: i % 2)
]

WIDTH, HEIGHT, INSPECTED = 40, 20, 6
RED = 0xFF0000FF
SOURCE = ["#version 450", f"// {HOSTILE[1]}", "void main() {", "  shade();", "  sample();", "}"]
# The wall covers the target once, the smoke 10x10 of it three times, and the flag a corner of the smoke.
BOXES = {"Wall": (0, 0, WIDTH, HEIGHT), "Smoke": (10, 5, 10, 10), "Flag": (18, 13, 4, 2)}
COUNTS = {"Wall": [1] * WIDTH * HEIGHT, "Smoke": [3] * 100, "Flag": [1, 1, 1, 1, 0, 0, 1, 1]}


def inspected_scene(path, **facts):
    """Shadows, three draws on screen, and a dispatch on a second queue. Inspected, each takes 50 ms."""

    def frame(number):
        slow, status = (50 * MS, PERTURBED) if number == INSPECTED else (0, 0)
        usual = {"render_pass": 2, "shaders": LIT, "status": status}
        elsewhere = {"render_pass": 0, "pass_name": "", "queue": 1, "kind": DISPATCH, "name": "vkCmdDispatch"}
        return [
            draw("Shadows", slow or MS, pass_name="shadow", shaders="vs=cc", status=status),
            draw("Wall", slow or 2 * MS, fragments=800, count=6, geometry=1, **usual),
            draw("Smoke", slow or 6 * MS, fragments=300, count=18, geometry=2, **usual),
            draw("Flag", slow or 3 * MS, fragments=6, count=864, geometry=3, **usual),
            draw("Particles", slow or MS // 2, fragments=0, shaders="cs=dd", status=status, **elsewhere),
        ]

    def timing(number):
        return {"status": PERTURBED if number == INSPECTED else 0}

    capture = scene(
        None, [frame(number) for number in range(12)], timing=timing, inspect=str(INSPECTED), **facts
    )
    capture.blob(PICTURE, b"", INSPECTED, 0, 1, note="its image is transient")
    capture.blob(PICTURE, [RED] * WIDTH * HEIGHT, INSPECTED, 1, 2, BOXES["Wall"], name="R8G8B8A8_UNORM")
    for position, name in enumerate(BOXES, 1):
        capture.blob(FOOTPRINT, COUNTS[name], INSPECTED, position, 2, BOXES[name])
        state = {"topology": "triangle_list", "blend": HOSTILE[1] if name == "Smoke" else "off"}
        capture.properties(INSPECTED, position, {**state, "image.0.1": f"{position}x64 R8_UNORM, 1 mips"})
    vertex, fragment = LIT.split()
    capture.blob(GLSL, "\n".join(SOURCE).encode(), INSPECTED, name=fragment)
    capture.blob(GLSL, b"void main() { place(); }", INSPECTED, name=vertex)
    capture.hot_spot(fragment, "main", "", 4, 2400, 0, 0)
    capture.hot_spot(fragment, "main", "", 5, 0, 50, 0)
    capture.statistic(LIT, "fs", "VGPRs", 96, "registers")
    capture.statistic(LIT, "fs", "Spilled VGPRs", 7, "spills")
    capture.statistic(LIT, "vs", "VGPRs", 24, "registers")
    capture.gap(EVERY_FRAME, "its shader was declined", "cs.*", "cs=dd")
    return capture.save(path)


def phased_scene(path):
    """A menu, then play from 40. Frame 70 compiles for 90 ms, 80 lacks work, and the rocks grow at 100."""
    grown = [*GAME[:3], draw("Scene/Rocks", 5 * MS, fragments=19_000, render_pass=2, pipeline="lit")]
    frames = [[draw("Menu", MS, shaders="vs=01 fs=02")]] * 40 + [GAME] * 60 + [grown] * 20

    def timing(number):
        status = PARTIAL if number == 80 else 0
        return {"duration": (106 if number == 70 else 16) * MS, "thread": 77, "status": status}

    capture = scene(None, frames, timing=timing)
    begin = MS + 70 * 16 * MS + 12 * MS
    capture.event(70, "compile", "vkCreateGraphicsPipelines", begin, begin + 90 * MS, 77, "vs=aa fs=bb")
    capture.gap(80, "a second context stayed current")
    return capture.save(path)
