"""Replays a RenderDoc capture, and prints the samples that each draw passed, by RenderDoc's own counter."""

import sys

import renderdoc

renderdoc.InitialiseReplay(renderdoc.GlobalEnvironment(), [])
file = renderdoc.OpenCaptureFile()
result = file.OpenFile(sys.argv[1], "", None)
if result.OK():
    result, replay = file.OpenCapture(renderdoc.ReplayOptions(), None)
if not result.OK():
    sys.exit(result.Message())
draws = {a.eventId for a in replay.GetRootActions() if a.flags & renderdoc.ActionFlags.Drawcall}
counts = replay.FetchCounters([renderdoc.GPUCounter.SamplesPassed])
print(*(count.value.u64 for count in counts if count.eventId in draws))
replay.Shutdown()
file.Shutdown()
renderdoc.ShutdownReplay()
