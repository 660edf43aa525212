"""What a client was told of a campaign, and what its downloaded results hold."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tests.soak.workload import Order


@dataclass(frozen=True)
class Status:
    phase: str
    ending: str | None
    note: str
    has_report: bool
    elapsed_ms: int
    steps: int
    crashes: int


@dataclass(frozen=True)
class Span:
    """From a trace's first step to its last, in milliseconds of Unix time."""

    phone: str
    start: int
    end: int


@dataclass(frozen=True)
class Results:
    steps: int
    crashes_at_ms: list[int]
    """When each distinct crash first happened."""
    spans: list[Span]
    advised_hosts: set[str]
    """Those that had an answer from the model."""
    tally: Counter[str]


@dataclass
class Campaign:
    """One whose submission was acknowledged."""

    id: str
    order: Order
    submitted: float
    is_cancelled: bool = False
    statuses: list[Status] = field(default_factory=list)
    builds: list[Results] = field(default_factory=list)
    """A late delivery has the results built again, and each build that is seen is fetched."""
    stored: Counter[str] = field(default_factory=Counter)
    """The bytes and objects that it took in the artifact store."""

    @property
    def has_ended(self) -> bool:
        return bool(self.statuses) and self.statuses[-1].phase == "finished"


def read_results(folder: Path) -> Results:
    report = json.loads((folder / "report.json").read_bytes())
    spans, advised_hosts, tally = [], set(), Counter[str]()
    for trace in (folder / "traces").glob("*.jsonl"):
        # A killed host leaves its last line cut, and the piece after the last newline is no record.
        *lines, _ = trace.read_bytes().split(b"\n")
        steps = [line for line in lines if line.startswith(b'{"type":"step"')]
        if not steps:
            continue
        header, first, last, end = map(json.loads, (lines[0], steps[0], steps[-1], lines[-1]))
        phone, started = f"{header['host']}/{header['phone']['serial']}", header["started_unix_ms"]
        spans.append(Span(phone, started + first["at_ms"], started + last["at_ms"]))
        advised = sum(b'"advice":"given"' in step for step in steps)
        advised_hosts.update([header["host"]] if advised else [])
        tally.update(
            actions=len(steps),
            actions_with_the_model=advised,
            actions_that_missed_the_model=sum(b'"advice":"missed"' in step for step in steps),
            leases=1,
            leases_that_ran_out=int(end.get("detail") == "the lease ran out"),
            leases_of_killed_hosts=int(end["type"] != "end"),
        )
    crashes = [crash["first_at_ms"] for crash in report["crashes"]]
    return Results(report["steps"], crashes, spans, advised_hosts, tally)
