"""RenderDoc's built-in counters come from a replay of their own, so they are an oracle for ours."""

from pathlib import Path

import renderdoc_client as renderdoc
from harness import LAYER, SOURCE, Test, main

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
        events = renderdoc.replay(self, renderdoc.capture(self, *program, **LAYER, **environment), **LAYER)
        self.assertGreaterEqual(len(events), draws)
        for values in events:
            # Pipeline, Commands and Derived, beside RenderDoc's own.
            self.assertGreaterEqual(len([name for name in values if "." in name]), 15)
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
