"""A fleet of separate processes on loopback, with a real Redis."""

import json
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.common import ROOT, TAPSWARM

PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Fleet:
    folder: Path
    address: str
    app: Path
    phones: int
    hosts: list[int]
    """Process ids, as are the next two."""
    coordinator: int
    redis: int

    def submit(self, *flags: str) -> Path:
        """Runs a campaign on every phone, and returns its results folder."""
        out = Path(tempfile.mkdtemp(dir=self.folder))
        command = [str(TAPSWARM), "submit", f"--coordinator={self.address}", f"--sim={self.app}"]
        phones = [f"--phones={self.phones}", f"--min-phones={self.phones}"]
        done = subprocess.run(
            [*command, *phones, "--wait", f"--out={out}", *flags], capture_output=True, text=True
        )
        if done.returncode not in (0, 1):
            raise SystemExit(f"the campaign failed:\n{done.stderr}")
        return out


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def process(log: Path, *command: object) -> Iterator[int]:
    with log.open("w") as output:
        child = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        try:
            yield child.pid
        finally:
            child.kill()
            child.wait()


def idle_phones(address: str) -> int:
    command = [str(TAPSWARM), "devices", "--json", f"--coordinator={address}"]
    done = subprocess.run(command, capture_output=True)
    return len(json.loads(done.stdout)["devices"]) if done.returncode == 0 else 0


@contextmanager
def fleet(app: Path, hosts: int, phones: int, *host_flags: str) -> Iterator[Fleet]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def start(name: str, *command: object) -> int:
            return stack.enter_context(process(folder / f"{name}.log", *command))

        port, address = free_port(), f"127.0.0.1:{free_port()}"
        server = [ROOT / ".tools/bin/redis-server", "--bind", "127.0.0.1", "--port", port]
        redis = start("redis", *server, "--dir", folder, "--appendonly", "yes")
        shared = f"--redis=redis://127.0.0.1:{port}"
        serving = [f"--listen={address}", f"--artifacts={folder / 'artifacts'}"]
        coordinator = start("coordinator", TAPSWARM, "coordinator", shared, *serving)
        rack = [f"--sim={app}", f"--phones={phones // hosts}", f"--state-dir={folder}", *host_flags]
        worker = [TAPSWARM, "host", shared, f"--coordinator={address}", *rack]
        pids = [start(f"host-{n}", *worker, f"--name=rack-{n}") for n in range(hosts)]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while idle_phones(address) < phones:
            if time.monotonic() > deadline:
                logs = "".join(log.read_text() for log in folder.glob("*.log"))
                raise SystemExit(f"the fleet did not come up:\n{logs}")
            time.sleep(0.3)
        yield Fleet(folder, address, app, phones, pids, coordinator, redis)


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / 100


def steps_of(results: Path) -> Iterator[list[dict[str, Any]]]:
    """Each trace's steps."""
    for trace in sorted((results / "traces").glob("*.jsonl")):
        lines = trace.read_text().splitlines()
        yield [json.loads(line) for line in lines if line.startswith('{"type":"step"')]
