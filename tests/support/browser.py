"""Loading a page in headless Chromium, through its DevTools pipe."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

PHONE_WIDTH, LAPTOP_WIDTH = 390, 1280
SECONDS = 180
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
INSPECT = """(async () => {
  const images = [...document.images];
  const decodes = image => image.decode().then(() => true, () => false);
  const decoded = await Promise.all(images.map(decodes));
  const hasHandler = element => element.getAttributeNames().some(name => name.startsWith("on"));
  const all = selector => [...document.querySelectorAll(selector)];
  return {
    title: document.title,
    text: document.body.innerText,
    ids: all("[id]").map(element => element.id),
    links: all("a[href]:not([download])").map(link => link.getAttribute("href")),
    downloads: all("a[download]").map(link => link.download),
    images: images.length,
    tables: all("table").length,
    broken_images: images.filter((_, index) => !decoded[index]).map(image => image.alt),
    active: all("*").filter(element => element.matches("script, iframe, object, embed, form")
      || hasHandler(element)).map(element => element.tagName),
    width: document.documentElement.scrollWidth,
  };
})()"""


class Tab:
    """One tab. Messages are JSON, each ended by a zero byte."""

    def __init__(self, process):
        self.process, self.events, self.pending, self.sent = process, [], b"", 0
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def call(self, method, **params):
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.sent:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def receive(self):
        while b"\0" not in self.pending:
            chunk = self.process.stdout.read1()
            assert chunk, f"Chromium quit, or did not finish within {SECONDS} s"
            self.pending += chunk
        text, _, self.pending = self.pending.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def load(self, path, width, height=844):
        self.call("Page.enable")
        self.call("Network.enable")
        # The page's own policy would hide a fault in the escaping.
        self.call("Page.setBypassCSP", enabled=True)
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.events.clear()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        self.wait_for("Page.loadEventFired")

    def wait_for(self, method, **params):
        """Wait for an event with these parameters, and take it off the list."""
        while True:
            for event in self.events:
                if event["method"] == method and params.items() <= event["params"].items():
                    return self.events.remove(event)
            if self.receive().get("method") == "Page.javascriptDialogOpening":
                pytest.fail("the page ran a script")

    def evaluate(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def click(self, selector):
        """Click with the mouse, which misses what is hidden or covered."""
        x, y = self.evaluate(
            f"""(element => {{
              element.scrollIntoView({{block: "center", inline: "end"}});
              const box = element.getClientRects()[0];
              return [box.x + box.width / 2, box.y + box.height / 2];
            }})(document.querySelector({json.dumps(selector)}))"""
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def each(self, selector, expression):
        """The value of `expression` for each element `e` that is shown; `box` is its rectangle."""
        return self.evaluate(
            f"""[...document.querySelectorAll({json.dumps(selector)})]
              .filter(e => e.checkVisibility())
              .map(e => (box => {expression})(e.getBoundingClientRect()))"""
        )


@contextmanager
def chromium():
    """Yield a Tab. Without Chromium on PATH the test is skipped, or fails if CI is set."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium talks on descriptors 3 and 4.
        redirect = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
        command = [*redirect, program, *FLAGS, *as_root, f"--user-data-dir={profile}"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            watchdog = threading.Timer(SECONDS, process.kill)
            watchdog.start()
            try:
                yield Tab(process)
            finally:
                process.terminate()
                process.wait()
                watchdog.cancel()


def find_faults(tab, path, width=PHONE_WIDTH):
    """Load a page at a screen's width. Return what it shows, and what is wrong with it."""
    tab.load(path, width)
    page = tab.evaluate(INSPECT)
    requests = {
        event["params"]["request"]["url"]
        for event in tab.events
        if event["method"] == "Network.requestWillBeSent"
    } - {Path(path).resolve().as_uri()}
    faults = {
        "requests": sorted(url for url in requests if not url.startswith("data:")),
        "broken images": page["broken_images"],
        "active content": page["active"],
        "dead links": [
            link for link in page["links"] if link[:1] == "#" and link[1:] not in page["ids"]
        ],
        "repeated ids": sorted({name for name in page["ids"] if page["ids"].count(name) > 1}),
        "wider than the screen": page["width"] > width,
    }
    return page, {kind: found for kind, found in faults.items() if found}


def check_report(path, texts=()):
    """Assert that a report is whole, inert and self-contained, and shows each text literally.

    Checks a laptop's width and a phone's. Returns the page: title, text, ids (in page order),
    links, downloads, and the counts images and tables.
    """
    with chromium() as tab:
        for width in (LAPTOP_WIDTH, PHONE_WIDTH):
            page, faults = find_faults(tab, path, width)
            assert not faults, (width, faults)
    missing = [text for text in texts if text not in page["text"]]
    assert not missing, f"the page does not show {missing}"
    return page
