"""A fleet of separate processes on loopback, with a real Redis."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

from bench.common import TAPSWARM
from tests.rig.process import Process, free_port, wait_until
from tests.rig.servers import REDIS_READY, redis_command


@dataclass(frozen=True)
class Fleet:
    folder: Path
    address: str
    app: Path
    phones: int
    hosts: list[Process]
    coordinators: list[Process]
    redis: Process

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
def fleet(
    app: Path, hosts: int, phones: int, *host_flags: str, coordinators: int = 1
) -> Iterator[Fleet]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def start(name: str, *command: object) -> Process:
            return stack.enter_context(Process(folder / f"{name}.log", *command))

        port, addresses = free_port(), [f"127.0.0.1:{free_port()}" for _ in range(coordinators)]
        redis = start("redis", *redis_command(folder / "redis", port))
        redis.wait_for(REDIS_READY)
        shared = [f"--redis=redis://127.0.0.1:{port}", "--metrics-listen=127.0.0.1:0"]
        serving = [TAPSWARM, "coordinator", *shared, f"--artifacts={folder / 'artifacts'}"]
        servers = [
            start(f"coordinator-{n}", *serving, f"--listen={it}") for n, it in enumerate(addresses)
        ]
        for server in servers:
            server.wait_for("listening on")
        rack = [f"--sim={app}", f"--phones={phones // hosts}", f"--state-dir={folder}", *host_flags]
        racks = [
            start(
                f"host-{n}",
                TAPSWARM,
                "host",
                *shared,
                *rack,
                f"--name=rack-{n}",
                f"--coordinator={it}",
            )
            for n, it in zip(range(hosts), cycle(addresses))
        ]
        for host in racks:
            host.wait_for("offering phones")
        wait_until("all phones are offered", lambda: idle_phones(addresses[0]) >= phones)
        yield Fleet(folder, addresses[0], app, phones, racks, servers, redis)


def steps_of(results: Path) -> Iterator[list[dict[str, Any]]]:
    """Each trace's steps."""
    for trace in sorted((results / "traces").glob("*.jsonl")):
        lines = trace.read_text().splitlines()
        yield [json.loads(line) for line in lines if line.startswith('{"type":"step"')]
