"""How long a tester waits for a tap's result: Chromium, the portal, a real adb server and back."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.common import ROOT, TAPSWARM, heading, row, spread
from tests.rig.process import Process, free_port

TAPS = 41
# Taps the middle of the screen, and waits until the next picture has been painted.
TAP = """new Promise(done => {
  const screen = document.images[0], box = screen.getBoundingClientRect();
  const start = performance.now();
  screen.onload = () => requestAnimationFrame(() => done(performance.now() - start));
  screen.setPointerCapture = () => {};
  const at = {clientX: box.x + box.width / 2, clientY: box.y + box.height / 2, isPrimary: true};
  for (const kind of ["pointerdown", "pointerup"]) screen.dispatchEvent(new PointerEvent(kind, at));
})"""


def two_screens() -> str:
    """Each is one button that leads to the other."""

    def screen(name: str, to: str) -> dict[str, object]:
        place = f'package="a.b" bounds="[0,0][1080,1920]" text="{name}"'
        xml = f'<hierarchy><node class="Button" clickable="true" {place}/></hierarchy>'
        edges = [{"on": "tap", "bounds": [0, 0, 1080, 1920], "to": [to]}]
        return {"id": name, "activity": f"a.b.{name}", "xml": [xml], "edges": edges}

    app = {"format": 1, "package": "a.b", "width": 1080, "height": 1920, "launch": ["Tick"]}
    screens = [screen("Tick", "Tock"), screen("Tock", "Tick")]
    return json.dumps({**app, "activities": ["a.b.Tick", "a.b.Tock"], "screens": screens})


@contextmanager
def chromium(profile: Path, url: str) -> Iterator[Callable[[str], Any]]:
    """Gives a function that runs a script in the page."""
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe"]
    flags += ["--disable-background-networking", "--no-proxy-server", f"--user-data-dir={profile}"]
    pipes = 'exec "$0" "$@" 3<&0 4>&1 >/dev/null 2>&1'
    command = ["sh", "-c", pipes, str(ROOT / ".tools/bin/chromium"), *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as browser:

        def call(method: str, params: dict[str, object], **session: str) -> Any:
            assert browser.stdin and browser.stdout
            request = {"id": 1, "method": method, "params": params, **session}
            browser.stdin.write(json.dumps(request).encode() + b"\0")
            browser.stdin.flush()
            read = browser.stdout.read
            while "id" not in (answer := json.loads(b"".join(iter(lambda: read(1), b"\0")))):
                pass
            return answer["result"]

        target = call("Target.createTarget", {"url": url})
        session = call("Target.attachToTarget", {**target, "flatten": True})
        options = {"awaitPromise": True, "returnByValue": True}
        try:
            yield lambda script: call(
                "Runtime.evaluate", {"expression": script, **options}, **session
            )["result"].get("value")
        finally:
            browser.kill()


def latencies(folder: Path, serial: str, driver: str) -> list[float]:
    log = folder / f"{driver}.log"
    flags = [f"--serial={serial}", f"--driver={driver}", f"--listen=127.0.0.1:{free_port()}"]
    flags += [f"--key-file={folder / 'key'}", f"--out={folder / driver}", "--links=1"]
    jar = {"TAPSWARM_AGENT_JAR": str(ROOT / ".tools/u2.jar")}
    with Process(log, TAPSWARM, "portal", "open", *flags, env=jar) as portal:
        link = portal.wait_for(re.escape("http://") + r"\S+").group()
        with chromium(folder / "profile", link) as run:
            while run("document.body?.dataset.stage") != "live":
                run("document.querySelector('#start')?.click()")
                time.sleep(0.5)
            times = []
            for tap in range(TAPS):
                # Taps fall at every point of the portal's rhythm.
                time.sleep(0.5 + tap % 10 / 15)
                times.append(run(TAP))
            return times


def run() -> None:
    heading("Portal", "Driver", "Milliseconds from a tap to its picture")
    adb_port, port = free_port(), free_port()
    os.environ["ANDROID_ADB_SERVER_PORT"] = str(adb_port)
    os.environ["ADB_LOCAL_TRANSPORT_MAX_PORT"] = os.environ["ADB_MDNS"] = "0"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "app.json").write_text(two_screens())
        with (
            Process(folder / "adb.log", ROOT / ".tools/bin/adb", "nodaemon", "server"),
            Process(
                folder / "sim.log", TAPSWARM, "sim", folder / "app.json", f"--port={port}"
            ) as rack,
        ):
            rack.wait_for("serving")
            time.sleep(1)
            for driver in ("agent", "shell"):
                row(driver, spread(latencies(folder, f"127.0.0.1:{port}", driver)))
