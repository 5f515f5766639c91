"""Headless Chromium, driven over its DevTools pipe."""

import base64
import json
import os
import shutil
import subprocess
from contextlib import contextmanager

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
_SETTLED = """(async () => {
  const isBusy = () => !document.querySelector('[aria-busy=false]')
    || document.querySelector('[aria-busy=true]');
  for (let calm = 0, frame = 0; calm < 3; frame++) {
    if (frame > 3000) throw Error('The page was never drawn.');
    await new Promise(requestAnimationFrame);
    calm = isBusy() ? 0 : calm + 1;
  }
})()"""


@contextmanager
def browser(profile):
    # Chromium reads commands from descriptor 3 and answers on 4.
    piped = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh"]
    command = [*piped, CHROMIUM, *_FLAGS, f"--user-data-dir={profile}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Page(process)
        finally:
            process.terminate()


class Page:
    def __init__(self, process):
        self._process, self._unread, self._session = process, b"", {}
        self.errors = []
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log":
            self.send(f"{domain}.enable")
        self.resize(1400, 900)

    def send(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        return self._receive(lambda reply: "id" in reply)["result"]

    def _receive(self, wanted):
        while True:
            while b"\0" not in self._unread:
                received = self._process.stdout.read1()
                assert received, "Chromium has gone"
                self._unread += received
            text, self._unread = self._unread.split(b"\0", 1)
            message = json.loads(text)
            if message.get("method") in ("Runtime.exceptionThrown", "Log.entryAdded"):
                self.errors.append(message["params"])
            if message.get("method") == "Page.downloadProgress":
                self._downloaded = message["params"]["state"] == "completed"
            if wanted(message):
                return message

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)

    def open(self, path, fragment=""):
        self.errors.clear()
        for url in "about:blank", path.as_uri() + fragment:
            self.send("Page.navigate", url=url)
            self._receive(lambda message: message.get("method") == "Page.loadEventFired")
        self.settle()

    def settle(self):
        self.evaluate(_SETTLED)
        assert not self.errors

    def evaluate(self, script):
        reply = self.send(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, (reply, self.errors)
        return reply["result"].get("value")

    def texts(self, selector):
        found = f"[...document.querySelectorAll({selector!r})]"
        return self.evaluate(f"{found}.filter(e => e.checkVisibility()).map(e => e.innerText)")

    def box(self, selector):
        """Scrolls the element into view."""
        target = f"document.querySelector({selector!r})"
        self.evaluate(f"{target}.scrollIntoView({{block: 'nearest'}})")
        return self.evaluate(f"{target}.getBoundingClientRect().toJSON()")

    def mouse(self, action, x, y, **details):
        self.send("Input.dispatchMouseEvent", type=f"mouse{action}", x=x, y=y, **details)

    def drag(self, x, to, y, clicks=1, **details):
        for action, at in ("Pressed", x), ("Moved", to), ("Released", to):
            self.mouse(action, at, y, button="left", clickCount=clicks, **details)
        self.settle()

    def click(self, selector, clicks=1):
        box = self.box(selector)
        x = box["x"] + box["width"] / 2
        self.drag(x, x, box["y"] + box["height"] / 2, clicks)

    def press(self, key, **details):
        codes = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowRight": 39}
        text = {"text": key} if len(key) == 1 else {"text": "\r"} if key == "Enter" else {}
        details |= {"key": key, "windowsVirtualKeyCode": codes.get(key, 0)}
        self.send("Input.dispatchKeyEvent", type="keyDown", **text, **details)
        self.send("Input.dispatchKeyEvent", type="keyUp", **details)

    def write(self, text):
        for key in (*text, "Enter"):
            self.press(key)
        self.settle()

    def touch(self, y, *moves):
        """Each move is where the fingers are then."""
        for number, places in enumerate((*moves, ())):
            action = "End" if not places else "Move" if number else "Start"
            points = [{"x": x, "y": y, "id": finger} for finger, x in enumerate(places)]
            self.send("Input.dispatchTouchEvent", type=f"touch{action}", touchPoints=points)
            self.settle()

    def wait_for(self, condition):
        self.evaluate(
            f"""(async () => {{
              for (let frame = 0; !({condition}); frame++) {{
                if (frame > 3000) throw Error('It never came about.');
                await new Promise(requestAnimationFrame);
              }}
            }})()"""
        )
        self.settle()

    def download(self, selector, folder):
        """Click, and wait until the file is in the folder."""
        self.send("Page.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        self._downloaded = False
        self.click(selector)
        if not self._downloaded:
            self._receive(lambda _: self._downloaded)

    def screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])
