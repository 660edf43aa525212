"""Finds the inputs, runs an embedded campaign, and prints tables."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.rig import paths

ROOT = paths.ROOT
TAPSWARM = paths.RELEASE_BINARY
CORPUS = Path(os.environ.get("TAPSWARM_CORPUS") or ROOT.parent / "shared")
NEEDS_CORPUS = "not measured: needs TAPSWARM_CORPUS"


@dataclass(frozen=True)
class Run:
    report: dict[str, Any]
    seconds: float
    peak_megabytes: float

    @property
    def screens(self) -> int:
        return int(self.report["simulator"]["screens_seen"])

    @property
    def crashes(self) -> int:
        return int(self.report["simulator"]["crashes_triggered"])


def app_model(name: str) -> Path | None:
    """Synthetic apps are the project's own; recorded ones are in the corpus."""
    places = (folder / f"apps/{name}.json.xz" for folder in (ROOT, CORPUS))
    return next((path for path in places if path.exists()), None)


def real_apk(name: str) -> Path | None:
    """Other people's APKs are in the folder that TAPSWARM_APKS names."""
    folder = os.environ.get("TAPSWARM_APKS")
    path = Path(folder or "", f"{name}.apk")
    return path if folder and path.exists() else None


def campaign(app: Path, phones: int, steps: int, seed: int, *flags: str) -> Run:
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        budget = [f"--phones={phones}", f"--steps={steps}", f"--seed={seed}"]
        command = [str(TAPSWARM), "run", f"--sim={app}", *budget, f"--out={out}", *flags]
        start = time.monotonic()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()}")
        report = json.loads(Path(out, "report.json").read_bytes())
        return Run(report, seconds, usage.ru_maxrss * 1024 / 1e6)


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def spread(values: Sequence[float], digits: int = 0) -> str:
    """The median of an odd number of values, then their range."""
    least, *_, most = ordered = sorted(values)
    return f"{ordered[len(ordered) // 2]:,.{digits}f} ({least:,.{digits}f}–{most:,.{digits}f})"
