"""Carries the schedule out, and notes what shows that each fault really happened."""

import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from tests.rig.process import PATIENCE_SECONDS, wait_until
from tests.soak.fleet import Fleet
from tests.soak.member import Member
from tests.soak.schedule import Fault, Kind, Part

# The second is how Java ends on SIGTERM.
CLEAN_EXITS = (0, 128 + signal.SIGTERM)


@dataclass(frozen=True)
class Injection:
    fault: Fault
    began: float
    ended: float
    took_effect: bool


class Injector:
    def __init__(self, fleet: Fleet, clock: Callable[[], float], abort: threading.Event) -> None:
        self._fleet, self._clock, self._abort = fleet, clock, abort
        self.done: list[Injection] = []

    def afflict(self, part: Part, faults: list[Fault]) -> None:
        """A part has one fault at a time, so one that is due waits for the one before it."""
        for fault in (fault for fault in faults if fault.part is part):
            if self._abort.wait(max(0, fault.at - self._clock())):
                return
            began, members = self._clock(), [self._fleet.parts[part][n] for n in fault.members]
            print(
                f"{began:6.0f} s  {fault.kind} {', '.join(it.name for it in members)}", flush=True
            )
            effects = [self._inject(fault, member) for member in members]
            self.done.append(
                Injection(fault, round(began, 1), round(self._clock(), 1), all(effects))
            )

    def _inject(self, fault: Fault, member: Member) -> bool:
        match fault.kind:
            case Kind.KILL:
                status = member.take_process().kill()
                self._abort.wait(fault.seconds)
                member.start()
                return status == -signal.SIGKILL
            case Kind.FREEZE:
                return self._freeze(member, fault.seconds)
            case Kind.PARTITION:
                return self._partition(member, fault.seconds)
            case Kind.RESTART:
                return restart(member)

    def _freeze(self, member: Member, seconds: float) -> bool:
        process = member.process
        assert process, f"{member.name} is not running"
        process.child.send_signal(signal.SIGSTOP)
        self._abort.wait(seconds)
        was_frozen = process.child.poll() is None and wait_until("it stops", process.is_frozen)
        process.child.send_signal(signal.SIGCONT)
        return was_frozen

    def _partition(self, member: Member, seconds: float) -> bool:
        """Lasts until it has held something back, which another part's fault can put off."""
        network, give_up = self._fleet.network, time.monotonic() + seconds + PATIENCE_SECONDS / 4
        before = network.held_back[member.name]
        with network.cut_off(member.name):
            self._abort.wait(seconds)
            while network.held_back[member.name] == before and time.monotonic() < give_up:
                time.sleep(0.2)
        return network.held_back[member.name] > before


def restart(member: Member) -> bool:
    """Returns whether it stopped cleanly."""
    child = member.take_process().child
    was_alive = child.poll() is None
    child.terminate()
    wait_until(f"{member.name} has stopped", lambda: child.poll() is not None)
    member.start()
    return was_alive and child.returncode in CLEAN_EXITS
