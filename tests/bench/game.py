"""What capture adds to the frames of a real game. usage: game.py DRAWMETER [REPLAY-OPTION... RECORDING]

Every side replays the same GFXReconstruct recording. Without one, a race of SuperTuxKart is recorded first.
"""

import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time

GAME = [
    "/usr/games/supertuxkart",
    "--render-driver=vulkan",
    "--no-sound",
    "--windowed",
    "--screensize=640x480",
]
RACE = ["--track=sandtrack", "--numkarts=4", "--profile-time=1", "--seed=1"]
LEAST_ROUNDS = 5
LEAST_SECONDS = 30


def run(command: list[str], **environment: str) -> str:
    result = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if result.returncode:
        sys.exit(f"{command[0]} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return result.stdout


def find(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    if not match:
        sys.exit(f"GFXReconstruct did not print {pattern!r}:\n{text}")
    return match[1]


def record_race(directory: str) -> str:
    race = f"{directory}/race.gfxr"
    run(
        GAME + RACE,
        VK_INSTANCE_LAYERS="VK_LAYER_LUNARG_gfxreconstruct",
        GFXRECON_CAPTURE_FILE=race,
        GFXRECON_CAPTURE_FILE_TIMESTAMP="false",
        XDG_CONFIG_HOME=directory,
        XDG_DATA_HOME=directory,
    )
    return race


def compare(drawmeter: str, replay_arguments: list[str], directory: str) -> None:
    last = int(find(r"Total frames: (\d+)", run(["gfxrecon-info", replay_arguments[-1]])))
    first = last // 2  # A game loads at its start.
    replay = ["gfxrecon-replay", "--flush-measurement-range", "--quit-after-measurement-range"]
    replay += ["--measurement-frame-range", f"{first}-{last}", *replay_arguments]
    sides: dict[str, list[str]] = {"no layer": []}
    for granularity in "pass", "draw":
        sides[f"per {granularity}"] = [
            drawmeter,
            "run",
            "--per",
            granularity,
            "-o",
            f"{directory}/game.dmc",
            "--",
        ]
    least = dict.fromkeys(sides, math.inf)
    rounds, deadline = 0, time.monotonic() + LEAST_SECONDS
    while rounds < LEAST_ROUNDS or time.monotonic() < deadline:
        rounds += 1
        for name, prefix in sides.items():
            least[name] = min(least[name], 1000 / float(find(r"([\d.]+) fps", run(prefix + replay))))
    print(f"Frame time of a game, over frames {first} to {last}: the least of {rounds} rounds")
    for name, milliseconds in least.items():
        print(f"  {name:34} {milliseconds:8.3f} ms  {milliseconds / least['no layer']:6.3f} times")


def main() -> None:
    drawmeter, *replay_arguments = sys.argv[1:]
    if not replay_arguments and not shutil.which(GAME[0]):
        print("skipped: the frame time of a real game: it needs Debian's supertuxkart, which takes 730 MB")
        return
    with tempfile.TemporaryDirectory() as directory:
        compare(drawmeter, replay_arguments or [record_race(directory)], directory)


if __name__ == "__main__":
    main()
