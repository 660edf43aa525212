"""One soak, from the fleet's start to the evidence."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.rig.process import PATIENCE_SECONDS, RigError, wait_until
from tests.soak.customer import Customer
from tests.soak.evidence import Campaign
from tests.soak.fleet import Fleet, running_fleet
from tests.soak.gauges import Reading, leftovers, read_all
from tests.soak.injector import Injection, Injector, restart
from tests.soak.scale import Scale
from tests.soak.schedule import Part, schedule
from tests.soak.workload import orders, roll_call

READ_EVERY_SECONDS = 5
# The last fault may have been Kafka's, whose clients take some seconds to find it again.
ROLL_CALLS = 5


@dataclass
class Record:
    campaigns: list[Campaign] = field(default_factory=list)
    injections: list[Injection] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    roll_call: Campaign | None = None
    leftovers: list[str] = field(default_factory=lambda: ["the run ended before they were sought"])
    mishaps: list[str] = field(default_factory=list)
    """Processes that ended unasked, hung or would not start."""


def soak(seed: int, scale: Scale, folder: Path) -> Record:
    record, abort = Record(), threading.Event()
    try:
        # The fleet ends first, which frees any thread that waits for it.
        with ThreadPoolExecutor(len(Part) + 3) as pool, running_fleet(scale, folder) as fleet:
            try:
                Soak(fleet, pool, abort, record).run(seed)
            finally:
                abort.set()
    except RigError as error:
        record.mishaps.append(str(error))
    return record


class Soak:
    def __init__(
        self, fleet: Fleet, pool: ThreadPoolExecutor, abort: threading.Event, record: Record
    ) -> None:
        self._fleet, self._pool, self._abort, self._record = fleet, pool, abort, record
        self._start, self._jobs = time.monotonic(), list[Future[None]]()
        self._customer = Customer(fleet, self._clock, abort)
        self._injector = Injector(fleet, self._clock, abort)
        record.campaigns, record.injections = self._customer.campaigns, self._injector.done

    def run(self, seed: int) -> None:
        scale, customer = self._fleet.scale, self._customer
        faults = schedule(seed, scale)
        afflicting = [self._pool.submit(self._injector.afflict, part, faults) for part in Part]

        def is_over() -> bool:
            """On a slow machine faults run late, and they must still meet a busy fleet."""
            return self._clock() >= scale.seconds and all(job.done() for job in afflicting)

        submitting = self._pool.submit(customer.keep_busy, orders(seed, scale), is_over)
        watching = map(self._pool.submit, (customer.keep_fetching, self._keep_reading))
        self._jobs = [*afflicting, submitting, *watching]
        self._wait("the schedule is over", submitting.done, scale.seconds + 4 * PATIENCE_SECONDS)
        self._wait_until_served()
        self._call_the_roll()
        self._let_all_expire()
        self._check_health()

    def _clock(self) -> float:
        return time.monotonic() - self._start

    def _keep_reading(self) -> None:
        while not self._abort.wait(READ_EVERY_SECONDS):
            self._record.readings += read_all(self._fleet, round(self._clock(), 1))

    def _wait_until_served(self) -> None:
        def is_served() -> bool:
            time.sleep(1)
            return self._customer.is_served()

        patience = PATIENCE_SECONDS + 4 * self._fleet.scale.campaign_seconds
        self._wait("every campaign has ended and been fetched", is_served, patience)

    def _call_the_roll(self) -> None:
        scale = self._fleet.scale
        for attempt in range(ROLL_CALLS):
            submit = partial(self._customer.submit, roll_call(scale, attempt))
            self._record.roll_call = campaign = wait_until("a campaign is taken", submit)
            self._wait_until_served()
            if campaign.builds and len(campaign.builds[-1].advised_hosts) == scale.hosts:
                return

    def _let_all_expire(self) -> None:
        self._fleet.set_retention(1)
        for coordinator in self._fleet.parts[Part.COORDINATOR]:
            restart(coordinator)

        def is_empty() -> bool:
            with suppress(OSError):
                self._record.leftovers = leftovers(self._fleet)
            return not self._record.leftovers

        with suppress(RigError):
            wait_until("nothing is left", is_empty, PATIENCE_SECONDS / 2)

    def _wait(self, what: str, is_done: Callable[[], bool], seconds: float) -> None:
        def look() -> bool:
            has_happened = is_done()
            self._check_health()
            return has_happened

        wait_until(what, look, seconds)

    def _check_health(self) -> None:
        for job in self._jobs:
            if job.done():
                job.result()
        for member in self._fleet.members:
            process = member.process
            # A fault takes the process from its member before it ends it.
            if process and process.child.poll() is not None and member.process is process:
                last_words = process.output()[-2000:]
                raise RigError(f"{member.name} exited with {process.child.poll()}:\n{last_words}")
