"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any

from support import scratch

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
         "--remote-debugging-pipe", "--window-size=1320,900"]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    """One tab. `events` holds what it has reported since the last open()."""

    def __init__(self) -> None:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        if not program or program.startswith("/snap/"):
            raise unittest.SkipTest("Chromium is not installed, or is a snap, which cannot read the tests' files")
        # Chromium refuses to start as root with its sandbox on.
        flags = FLAGS + [f"--user-data-dir={scratch()}"] + (["--no-sandbox"] if os.geteuid() == 0 else [])
        # It reads commands from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(["sh", "-c", 'exec "$@" 3<&0 4>&1 >&2', "sh", program, *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.received, self.calls, self.session = b"", 0, {}
        self.events: list[dict[str, Any]] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        self.process.communicate(timeout=60)

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.received:
            more = self.process.stdout.read1(1 << 20)
            if not more:
                raise RuntimeError("Chromium has exited")
            self.received += more
        text, self.received = self.received.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method: str, **params: Any) -> dict[str, Any]:
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.calls:
            continue
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def reported(self, method: str) -> list[dict[str, Any]]:
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, page: Path | str) -> None:
        """Loads a file or a URL afresh, also if it is the one that is open."""
        self.events.clear()
        if "loaderId" not in self.call("Page.navigate", url=page.as_uri() if isinstance(page, Path) else page):
            self.call("Page.reload")
        while not self.reported("Page.loadEventFired"):
            self.receive()
        self.wait_for_frames()

    def wait_for_frames(self) -> None:
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def wait_until(self, condition: str) -> None:
        self.evaluate("new Promise((done, fail) => { setTimeout(() => fail(Error('it never held')), 120000);"
                      f"const check = () => ({condition}) ? done() : setTimeout(check, 10); check(); }})")

    def emulate(self, width: int, theme: str = "light") -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])
        self.wait_for_frames()

    def evaluate(self, expression: str) -> Any:
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in result:
            raise AssertionError(f"{expression}: {result['result'].get('description')}")
        return result["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        """The text of each visible element that matches."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                             ".filter(node => node.checkVisibility()).map(node => node.textContent.trim())")

    def beyond_the_edge(self, selector: str) -> list[str]:
        """The visible elements that match and reach past the window's right edge."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].filter(node => node.checkVisibility()"
                             " && node.getBoundingClientRect().right > innerWidth).map(node => node.outerHTML.slice(0, 200))")

    def box(self, selector: str, text: str = "") -> dict[str, float]:
        """Scrolls to the first visible element that matches and holds the text, and gives its first line's place."""
        return self.evaluate(f"{{ const node = [...document.querySelectorAll({json.dumps(selector)})].find("
                             f"node => node.checkVisibility() && node.textContent.includes({json.dumps(text)}));"
                             "node.scrollIntoView({block: 'center', inline: 'nearest'});"
                             "node.getClientRects()[0].toJSON() }")

    def mouse(self, kind: str, x: float, y: float, button: str = "left") -> None:
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, button=button, clickCount=1)

    def click(self, selector: str, text: str = "") -> None:
        """Clicks with the mouse, just inside the element's top left corner."""
        box = self.box(selector, text)
        for kind in ("Pressed", "Released"):
            self.mouse(kind, box["x"] + min(8, box["width"] / 2), box["y"] + 8)

    def press(self, key: str, control: bool = False) -> None:
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEY_CODES.get(key, 0),
                      text="\r" if key == "Enter" else "", modifiers=2 if control else 0)

    def problems(self, server: str = "data:") -> list[dict[str, Any]]:
        """Console messages, exceptions, dialogs, and requests for anything but the page itself and its server."""
        kinds = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening")
        requests = [request for request in self.reported("Network.requestWillBeSent")[1:]
                    if not request["request"]["url"].startswith(("data:", server))]
        return requests + [event for kind in kinds for event in self.reported(kind)]
