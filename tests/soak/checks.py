"""The promises about campaigns and faults. Each check returns the ways in which one was broken."""

from collections import Counter, defaultdict
from itertools import pairwise

from tests.soak.evidence import Campaign, Span
from tests.soak.injector import Injection
from tests.soak.scale import Scale
from tests.soak.schedule import Fault

# Hosts count from the time in a coordinator's answer, so their clocks differ by its delay.
CLOCK_NOISE_MS = 1000


def lost_campaigns(campaigns: list[Campaign]) -> list[str]:
    """One that took no step has no results: it was cancelled, or its time went in an outage."""
    problems = []
    for it in campaigns:
        if not it.has_ended:
            problems.append(f"{it.id} never ended: {it.statuses[-1:]}")
            continue
        last, steps = it.statuses[-1], max(status.steps for status in it.statuses)
        if (steps or last.has_report) and not it.builds:
            problems.append(f"{it.id} took {steps} steps, and its results could not be fetched")
        elif steps and last.ending == "failed":
            problems.append(f"{it.id} failed: {last.note}")
        elif (last.ending == "cancelled") != (it.order.cancel_after is not None):
            problems.append(f"{it.id} ended as {last.ending}, against {it.order}")
    return problems


def lost_crashes(campaigns: list[Campaign]) -> list[str]:
    """Every build must hold what was counted before any was made, and the last one all."""
    problems = []
    for it in campaigns:
        builds = [build.crashes_at_ms for build in it.builds] or [[]]
        for status in it.statuses:
            if status.phase == "running":
                # Crashes that were found later cannot stand in for lost ones.
                kept = min(sum(at <= status.elapsed_ms for at in build) for build in builds)
            else:
                kept = len(builds[-1]) if status.has_report else min(map(len, builds))
            if kept < status.crashes:
                problems.append(f"{it.id} has {kept} crashes left of {status}")
                break
    return problems


def shared_phones(campaigns: list[Campaign]) -> list[str]:
    by_phone: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
    for it in campaigns:
        for span in _spans(it):
            by_phone[span.phone].append((span.start, span.end, it.id))
    return [
        f"{phone} worked for {owner} until {end}, and for {next_owner} from {start}"
        for phone, spans in by_phone.items()
        for (_, end, owner), (start, _, next_owner) in pairwise(sorted(spans))
        if end > start + (0 if owner == next_owner else CLOCK_NOISE_MS)
    ]


def shared_seats(campaigns: list[Campaign]) -> list[str]:
    """A phone that stepped after its lease would be at work beside its replacement."""
    problems = []
    for it in campaigns:
        spans = _spans(it)
        at_work = (
            sum(span.start <= at < span.end - CLOCK_NOISE_MS for span in spans)
            for at in (span.start for span in spans)
        )
        if (most := max(at_work, default=0)) > it.order.phones:
            problems.append(f"{it.id} had {most} phones at work, and asked for {it.order.phones}")
    return problems


def missing_faults(planned: list[Fault], done: list[Injection]) -> list[str]:
    effective = {it.fault for it in done if it.took_effect}
    return [f"{fault} did not go as planned" for fault in planned if fault not in effective]


def too_little_work(campaigns: list[Campaign], scale: Scale) -> list[str]:
    work = work_done(campaigns)
    least = {
        "steps": round(scale.least_pace * scale.phones * scale.seconds / scale.throttle),
        "campaigns_completed": scale.seconds // scale.campaign_seconds // 2,
        "campaigns_cancelled": 1,
        "crashes_counted_while_running": 1,
        "actions_with_the_model": 1,
    }
    return [f"{name}: {work[name]}, short of {it}" for name, it in least.items() if work[name] < it]


def absent_from(roll_call: Campaign | None, scale: Scale) -> list[str]:
    """After the faults, every phone must work, and every host reach the model."""
    if not roll_call or not roll_call.builds:
        return ["a campaign on all phones gave no results"]
    phones = len({span.phone for span in _spans(roll_call)})
    hosts = len(roll_call.builds[-1].advised_hosts)
    counts = (("phones worked", phones, scale.phones), ("hosts had the model", hosts, scale.hosts))
    return [f"only {some} of {all_} {what}" for what, some, all_ in counts if some < all_]


def work_done(campaigns: list[Campaign]) -> Counter[str]:
    work = Counter(campaigns=len(campaigns))
    for it in campaigns:
        work[f"campaigns_{it.statuses[-1].ending if it.has_ended else 'unended'}"] += 1
        counted = (status.crashes for status in it.statuses if status.phase == "running")
        work["crashes_counted_while_running"] += max(counted, default=0)
        work["campaigns_without_results"] += not it.builds
        work["reports_built_again"] += len(it.builds[1:])
        for last in it.builds[-1:]:
            work.update(last.tally + it.stored, steps=last.steps, crashes=len(last.crashes_at_ms))
    return work


def _spans(campaign: Campaign) -> list[Span]:
    return campaign.builds[-1].spans if campaign.builds else []
