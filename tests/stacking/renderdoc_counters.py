"""RenderDoc as a client. It needs the system's Python, which has the renderdoc module.

renderdoc_counters.py capture FILE PROGRAM...    keeps one frame of a program that goes on presenting
renderdoc_counters.py replay FILE                prints each draw's counters, by name, as JSON
"""

import json
import os
import shlex
import shutil
import signal
import sys
import time

import renderdoc

FRAME = 30


def must(result):
    if not result.OK():
        sys.exit(result.Message())


def capture(path, program, *arguments):
    options = renderdoc.CaptureOptions()
    child = renderdoc.ExecuteAndInject(
        shutil.which(program), ".", shlex.join(arguments), [], path, options, False
    )
    must(child.result)
    control = renderdoc.CreateTargetControl("", child.ident, "drawmeter", True)
    control.QueueCapture(FRAME, 1)
    news, limit = None, time.monotonic() + 120
    while not news and control.Connected() and time.monotonic() < limit:
        message = control.ReceiveMessage(None)
        news = message.type == renderdoc.TargetControlMessageType.NewCapture and message.newCapture.path
    if control.Connected():
        os.kill(control.GetPID(), signal.SIGKILL)
    control.Shutdown()
    os.rename(news or sys.exit(f"{program} never presented frame {FRAME}"), path)


def draws_among(actions):
    own = [action.eventId for action in actions if action.flags & renderdoc.ActionFlags.Drawcall]
    return own + [event for action in actions for event in draws_among(action.children)]


def replay(path):
    file = renderdoc.OpenCaptureFile()
    must(file.OpenFile(path, "", None))
    result, controller = file.OpenCapture(renderdoc.ReplayOptions(), None)
    must(result)
    draws = {event: {} for event in sorted(draws_among(controller.GetRootActions()))}
    for count in controller.FetchCounters(controller.EnumerateCounters()):
        about = controller.DescribeCounter(count.counter)
        fields = ("f", "d") if about.resultType == renderdoc.CompType.Float else ("u32", "u64")
        draws.get(count.eventId, {})[about.name] = getattr(count.value, fields[about.resultByteWidth == 8])
    must(controller.GetFatalErrorStatus())
    print(json.dumps(list(draws.values())))
    controller.Shutdown()
    file.Shutdown()


renderdoc.InitialiseReplay(renderdoc.GlobalEnvironment(), [])
{"capture": capture, "replay": replay}[sys.argv[1]](*sys.argv[2:])
renderdoc.ShutdownReplay()
