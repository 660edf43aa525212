"""The fleet's command-line client, as a script that must outlast faults would call it."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from tests.rig.process import own_environment
from tests.soak.evidence import Results, Status, read_results
from tests.soak.fleet import Fleet
from tests.soak.workload import Order

CALL_SECONDS = 6
FETCH_SECONDS = 30


class Client:
    """Each method makes one attempt, and returns nothing if that fails."""

    def __init__(self, fleet: Fleet) -> None:
        self._scale, self._folder, self._app = fleet.scale, fleet.data, fleet.app
        self._coordinators = fleet.coordinators_for("client")

    def submit(self, order: Order) -> str | None:
        pace = f"--throttle={round(self._scale.throttle * 1000)}ms"
        flags = [f"--sim={self._app}", f"--key={order.key}", f"--phones={order.phones}", pace]
        answer = self._call("submit", *flags, *order.flags)
        return str(answer["id"]) if answer else None

    def cancel(self, campaign: str) -> bool:
        return self._call("cancel", campaign) is not None

    def statuses(self) -> dict[str, Status] | None:
        answer = self._call("status", "--limit=1000")
        return {it["id"]: _status(it) for it in answer["campaigns"]} if answer else None

    def fetch(self, campaign: str) -> Results | None:
        with tempfile.TemporaryDirectory(dir=self._folder) as out:
            self._call("fetch", campaign, f"--out={out}", seconds=FETCH_SECONDS)
            return read_results(Path(out)) if Path(out, "report.json").exists() else None

    def _call(self, *words: str, seconds: int = CALL_SECONDS) -> Any:
        coordinator = f"--coordinator={self._coordinators[0]}"
        command = [str(self._scale.binary), *words, "--json", coordinator]
        try:
            environment = own_environment(self._folder)
            done = subprocess.run(command, capture_output=True, timeout=seconds, env=environment)
            if done.stdout:
                return json.loads(done.stdout)
            failure = done.stderr.decode(errors="replace").strip()
        except subprocess.TimeoutExpired:
            failure = "no answer"
        with (self._folder.parent / "logs/client.log").open("a") as log:
            print(*words[:3], "failed:", failure, file=log)
        self._coordinators.reverse()
        return None


def _status(it: dict[str, Any]) -> Status:
    figures = (it["elapsed_ms"], it["steps"], it["crashes"])
    return Status(it["phase"], it["ending"], it["note"], it["verdict"] is not None, *figures)
