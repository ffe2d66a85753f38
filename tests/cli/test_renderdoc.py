"""RenderDoc's built-in counters come from a replay of their own, so they are an oracle for ours."""

import collections
import shutil
from pathlib import Path

from harness import LAYER, SHARED, SOURCE, Test, main

SCRIPT = SHARED / "tools/renderdoc_counters.sh"
QML = Path("/usr/lib/qt6/bin/qml")
INTERPOLATED, SHARED_WITH_OTHERS = 2, 16
SAME = {
    "ia.vertices": "Input Vertices Read",
    "ia.primitives": "Input Primitives",
    "vs.invocations": "VS Invocations",
    "fs.invocations": "PS Invocations",
    "samples.passed": "Samples Passed",
}


class RenderDocTest(Test):
    def compare(self, *program, draws, **environment):
        self.need_plain_build()
        self.need(
            SCRIPT.exists() and shutil.which("renderdoccmd"), "RenderDoc or its driver script is absent"
        )
        self.need(shutil.which(program[0]), f"{program[0]} is not installed")
        output = self.run_program("sh", SCRIPT, "-k", "15", *program, **LAYER, **environment).stdout
        events = collections.defaultdict(dict)
        for kind, event, action, _, name, value in (line.split("\t") for line in output.splitlines()):
            if kind == "value" and "Draw" in action:
                events[event][name] = value
        self.assertGreaterEqual(len(events), draws)
        for values in events.values():
            # RenderDoc selects every counter, and sampled ones are among them.
            self.assertIn("cpu.time", values)
            self.assertEqual(int(values["status"]) & ~(INTERPOLATED | SHARED_WITH_OTHERS), 0)
            self.assertEqual({ours: values[ours] for ours in SAME}, {o: values[t] for o, t in SAME.items()})

    def test_vkcube(self):
        self.compare("vkcube", draws=1)

    def test_qt_quick(self):
        self.compare(QML, SOURCE / "tests/cli/scene.qml", draws=25, QSG_RHI_BACKEND="vulkan")


if __name__ == "__main__":
    main()
