"""What a decision costs a worker beside eager PyTorch, and how long it takes through Kafka."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.common import NEEDS_CORPUS, ROOT, TAPSWARM, app_model, heading, row
from bench.fleet_rig import fleet
from tests.rig.paths import ONNXRUNTIME
from tests.rig.process import Process, free_port
from tests.rig.servers import KAFKA_READY, kafka_command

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
    process: Process

    def flags(self, prefix: str) -> list[str]:
        return [f"--kafka={self.address}", f"--kafka-prefix={prefix}"]


@contextmanager
def kafka() -> Iterator[Broker]:
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        # Recorded requests have to last until they are read again.
        settings = ["log.retention.check.interval.ms=3600000", "log.initial.task.delay.ms=3600000"]
        with Process(folder / "kafka.log", *kafka_command(folder, port, *settings)) as process:
            process.wait_for(KAFKA_READY)
            yield Broker(folder, f"127.0.0.1:{port}", process)


@contextmanager
def worker(broker: Broker, prefix: str) -> Iterator[Process]:
    log, flags = broker.folder / f"{prefix}.log", broker.flags(prefix)
    with Process(log, TAPSWARM, "inference", f"--onnxruntime={ONNXRUNTIME}", *flags) as process:
        process.wait_for(r"reading \d+ partitions")
        yield process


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
        figures = json.loads(on_one_core(program, broker.address, name, ONNXRUNTIME, maps))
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
        parts = [*running.hosts, broker.process, working]
        before = [part.cpu_seconds() for part in parts]
        running.submit("--strategy=mubot", f"--duration={SECONDS}s", "--throttle=800ms")
        cpu = (f"{part.cpu_seconds() - at:.1f}" for part, at in zip(parts, before, strict=True))
        spent = " / ".join(cpu)
        running.hosts[0].child.terminate()
        pattern = r"(\d+) answered, (\d+) missed, median (.+), 99th percentile (.+)"
        answered, missed, *times = running.hosts[0].wait_for(pattern).groups()
    row(PHONES, f"{int(answered):,}", missed, *times, spent)


def run() -> None:
    with kafka() as broker:
        throughput(broker)
        round_trips(broker)
