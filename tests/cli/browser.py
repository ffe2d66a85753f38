"""Chromium, driven through its debugging pipe with real mouse and keyboard input."""

import base64
import json
import os
import select
import subprocess

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --disable-extensions --disable-smooth-scrolling"
    " --remote-debugging-pipe"
)
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36}
KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
SHIFT = 8
PATIENCE = 120  # Seconds for one answer. Only a hang takes that long.
SETTLE = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Browser:
    def __init__(self, profile):
        # It reads descriptor 3 and writes to 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        flags = [*FLAGS.split(), f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self.process = subprocess.Popen(
            ["sh", "-c", script, "sh", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={**os.environ, "LD_PRELOAD": ""},
        )
        self.unread, self.calls, self.session = b"", 0, {}
        self.complaints, self.loads = [], 0
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "the browser hangs"
            more = self.process.stdout.read(1 << 20)
            assert more, "the browser ended"
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        self.loads += message.get("method") == "Page.loadEventFired"
        if message.get("method") in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.complaints.append(message["params"])
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, (expression, answer["result"], self.complaints)
        return answer["result"].get("value")

    def load(self, method, **params):
        before = self.loads
        self.call(method, **params)
        while self.loads == before:
            self.receive()
        self.evaluate(SETTLE)

    def open(self, path, width=1400, height=900):
        self.resize(width, height)
        self.load("Page.navigate", url=path.as_uri())

    def back(self):
        self.evaluate("new Promise((done) => { onpopstate = () => setTimeout(done); history.back(); })")

    def resize(self, width, height=900):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.evaluate(SETTLE)

    def screenshot(self, **options):
        return base64.b64decode(self.call("Page.captureScreenshot", **options)["data"])

    def each(self, selector, expression):
        """The expression's value for every element that matches, which it knows as `it`."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => {expression})"
        )

    def texts(self, selector):
        return self.each(selector, "it.textContent")

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def box(self, selector, text=""):
        """Of the first match that holds the text, after bringing it into view."""
        return self.evaluate(f"""{{
            const matches = [...document.querySelectorAll({json.dumps(selector)})];
            const found = matches.find((it) => it.textContent.includes({json.dumps(text)}));
            found.scrollIntoView({{ block: "nearest" }});
            found.getBoundingClientRect().toJSON();
        }}""")

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def drag(self, x, y, to_x):
        self.mouse("mousePressed", x, y, button="left", clickCount=1)
        if to_x != x:
            self.mouse("mouseMoved", to_x, y, button="left", buttons=1)
        self.mouse("mouseReleased", to_x, y, button="left", clickCount=1)

    def click_at(self, x, y):
        self.drag(x, y, x)

    def click(self, selector, text=""):
        box = self.box(selector, text)
        self.click_at(box["x"] + min(box["width"] / 2, 30), box["y"] + box["height"] / 2)

    def press(self, *keys, modifiers=0):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0), "modifiers": modifiers}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def paste(self, selector, text):
        self.each(selector, "{ it.focus(); it.select(); }")
        self.call("Input.insertText", text=text)
