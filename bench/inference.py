"""What a decision costs a worker beside eager PyTorch, and how long it takes through Kafka."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.common import NEEDS_CORPUS, ROOT, TAPSWARM, app_model, heading, row
from bench.fleet_rig import PATIENCE_SECONDS, cpu_seconds, fleet, free_port, process

LIBRARY = ROOT / ".tools/lib/libonnxruntime.so"
TORCH_PYTHON = ROOT / ".tools/training/bin/python"
PHONES = 500
SECONDS = 60
PATHS = {
    "new": "Every screen new",
    "new_scored": "Every screen new, with the widget scorer",
    "recorded": "Recorded",
    "recorded_scored": "Recorded, with the widget scorer",
    "recorded_singly": "Recorded, one at a time",
}


@dataclass(frozen=True)
class Broker:
    folder: Path
    address: str
    pid: int

    def flags(self, prefix: str) -> list[str]:
        return [f"--kafka={self.address}", f"--kafka-prefix={prefix}"]


def wait_for(log: Path, pattern: str) -> re.Match[str]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := re.search(pattern, log.read_text())):
        if time.monotonic() > deadline:
            raise SystemExit(f"{log.name} never said {pattern!r}:\n{log.read_text()}")
        time.sleep(0.1)
    return found


@contextmanager
def kafka() -> Iterator[Broker]:
    with tempfile.TemporaryDirectory() as name:
        folder, port, controller = Path(name), free_port(), free_port()
        listeners = f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}"
        settings = [
            f"listeners={listeners}",
            f"controller.quorum.voters=1@127.0.0.1:{controller}",
            # Recorded requests have to last until they are read again.
            "log.retention.check.interval.ms=3600000",
            "log.initial.task.delay.ms=3600000",
        ]
        (folder / "extra.properties").write_text("\n".join(settings))
        with process(folder / "kafka.log", ROOT / "scripts/kafka.sh", folder, port) as pid:
            wait_for(folder / "kafka.log", "Kafka Server started")
            yield Broker(folder, f"127.0.0.1:{port}", pid)


@contextmanager
def worker(broker: Broker, prefix: str) -> Iterator[int]:
    log, flags = broker.folder / f"{prefix}.log", broker.flags(prefix)
    with process(log, TAPSWARM, "inference", f"--onnxruntime={LIBRARY}", *flags) as pid:
        wait_for(log, r"reading \d+ partitions")
        yield pid


def on_one_core(*command: object) -> str:
    pinned = ["taskset", "--cpu-list", max(os.sched_getaffinity(0)), *command]
    return subprocess.check_output(list(map(str, pinned)), cwd=ROOT, text=True)


def replayer() -> str:
    """Builds inference.rs, and returns the program's path."""
    command = ["cargo", "bench", "-q", "--locked", "-p", "tapswarm", "--bench", "inference"]
    built = subprocess.check_output([*command, "--no-run", "--message-format=json"], cwd=ROOT)
    artifacts = (it for it in map(json.loads, built.splitlines()) if it.get("executable"))
    return str(next(it["executable"] for it in artifacts if it["target"]["kind"] == ["bench"]))


def throughput(broker: Broker) -> None:
    program, maps = replayer(), broker.folder / "maps"
    columns = [
        "Requests",
        "Batch",
        "Layouts from the cache",
        "Decisions a second",
        "Against PyTorch",
    ]
    heading("Inference on one core", "App", "Path", *columns)
    for name in ("weibo", "synthetic-1000"):
        if not (app := app_model(name)):
            row(name, NEEDS_CORPUS)
            continue
        flags = [*broker.flags(name), "--model-deadline=10s"]
        with worker(broker, name), fleet(app, 1, 50, *flags) as running:
            running.submit("--strategy=mubot", "--steps=900", "--throttle=10ms", "--seed=1")
        figures = json.loads(on_one_core(program, broker.address, name, LIBRARY, maps))
        bundle = ROOT / "models/starter.zip"
        eager = float(on_one_core(TORCH_PYTHON, "-m", "bench.inference_eager", bundle, maps))
        row(name, "Eager PyTorch", "", 1, "", f"{1 / eager:,.0f}", "")
        for key, path in PATHS.items():
            it = figures[key]
            rate, hits = it["requests"] / it["seconds"], 1 - it["computed"] / (4 * it["requests"])
            sizes = (f"{it['requests']:,}", it["batch"], f"{hits:.2%}")
            row(name, path, *sizes, f"{rate:,.0f}", f"{rate * eager:.1f}×")


def round_trips(broker: Broker) -> None:
    used = "CPU seconds: host / broker / worker"
    heading(
        "Inference through Kafka", "Phones", "Answered", "Missed", "Median", "99th percentile", used
    )
    app, flags = ROOT / "apps/synthetic-1000.json.xz", broker.flags("load")
    with worker(broker, "load") as working, fleet(app, 1, PHONES, *flags) as running:
        pids = [*running.hosts, broker.pid, working]
        before = list(map(cpu_seconds, pids))
        running.submit("--strategy=mubot", f"--duration={SECONDS}s", "--throttle=800ms")
        cpu = (f"{cpu_seconds(pid) - at:.1f}" for pid, at in zip(pids, before, strict=True))
        spent = " / ".join(cpu)
        os.kill(running.hosts[0], signal.SIGTERM)
        pattern = r"(\d+) answered, (\d+) missed, median (.+), 99th percentile (.+)"
        answered, missed, *times = wait_for(running.folder / "host-0.log", pattern).groups()
    row(PHONES, f"{int(answered):,}", missed, *times, spent)


def run() -> None:
    with kafka() as broker:
        throughput(broker)
        round_trips(broker)
