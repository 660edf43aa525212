"""A fleet of separate processes on loopback, with a real Redis."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from bench.common import TAPSWARM
from rig.process import Process, free_port, wait_until
from rig.servers import REDIS_READY, redis_command


@dataclass(frozen=True)
class Fleet:
    folder: Path
    address: str
    metrics_address: str
    app: Path
    phones: int
    hosts: list[Process]
    coordinator: Process
    redis: Process

    def metrics(self) -> dict[str, float]:
        """The coordinator's, by series."""
        with closing(HTTPConnection(self.metrics_address, timeout=60)) as connection:
            connection.request("GET", "/metrics")
            lines = connection.getresponse().read().decode().splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {series: float(value) for series, value in pairs}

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


def idle_phones(address: str) -> int:
    command = [str(TAPSWARM), "devices", "--json", f"--coordinator={address}"]
    done = subprocess.run(command, capture_output=True)
    return len(json.loads(done.stdout)["devices"]) if done.returncode == 0 else 0


@contextmanager
def fleet(app: Path, hosts: int, phones: int, *host_flags: str) -> Iterator[Fleet]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def start(name: str, *command: object) -> Process:
            return stack.enter_context(Process(folder / f"{name}.log", *command))

        port, address = free_port(), f"127.0.0.1:{free_port()}"
        redis = start("redis", *redis_command(folder / "redis", port))
        redis.wait_for(REDIS_READY)
        shared = f"--redis=redis://127.0.0.1:{port}"
        serving = [f"--listen={address}", f"--artifacts={folder / 'artifacts'}"]
        metrics = f"127.0.0.1:{free_port()}"
        serving.append(f"--metrics-listen={metrics}")
        coordinator = start("coordinator", TAPSWARM, "coordinator", shared, *serving)
        rack = [f"--sim={app}", f"--phones={phones // hosts}", f"--state-dir={folder}", *host_flags]
        worker = [TAPSWARM, "host", shared, f"--coordinator={address}", *rack]
        racks = [start(f"host-{n}", *worker, f"--name=rack-{n}") for n in range(hosts)]
        coordinator.wait_for("listening on")
        for host in racks:
            host.wait_for("offering phones")
        wait_until("all phones are offered", lambda: idle_phones(address) >= phones)
        yield Fleet(folder, address, metrics, app, phones, racks, coordinator, redis)


def steps_of(results: Path) -> Iterator[list[dict[str, Any]]]:
    """Each trace's steps."""
    for trace in sorted((results / "traces").glob("*.jsonl")):
        lines = trace.read_text().splitlines()
        yield [json.loads(line) for line in lines if line.startswith('{"type":"step"')]
