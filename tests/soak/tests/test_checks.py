import json
from collections import Counter
from dataclasses import replace

import pytest

from tests.soak import checks
from tests.soak.evidence import Campaign, Results, Span, Status, read_results
from tests.soak.injector import Injection
from tests.soak.run import Record
from tests.soak.scale import FULL, SHORT
from tests.soak.schedule import schedule
from tests.soak.verdict import LEVELS, summary
from tests.soak.workload import Order

SCALE = replace(SHORT, phones=2)
RUNNING = Status("running", None, "", False, elapsed_ms=5000, steps=40, crashes=1)
FINISHED = Status("finished", "completed", "", True, elapsed_ms=9000, steps=90, crashes=2)
CANCELLED = replace(FINISHED, ending="cancelled")


def results(start=0, **changes):
    spans = [Span(phone, start, start + 9000) for phone in ("a/1", "b/1")]
    sound = Results(90, [4000, 8000], spans, {"a", "b"}, Counter(actions_with_the_model=5))
    return replace(sound, **changes)


def campaign(statuses=(RUNNING, FINISHED), builds=None, cancel_after=None, name="id"):
    builds = [results()] if builds is None else builds
    return Campaign(name, Order("key", 2, (), cancel_after), 0, False, list(statuses), builds)


def sound_record():
    campaigns = [campaign(builds=[results(n * 10_000)], name=str(n)) for n in range(1, 5)]
    campaigns.append(campaign([RUNNING, CANCELLED], cancel_after=1))
    injections = [Injection(fault, 0, 0, True) for fault in schedule(1, SCALE)]
    return Record(campaigns, injections, [], campaigns[0], [], [])


def broken_promises(record, scale=SCALE):
    result = summary(1, scale, record)
    broken = [promise for promise, problems in result["problems"].items() if problems]
    assert result["passed"] == (not broken)
    return broken


def test_a_sound_short_run_passes_and_says_what_it_did_not_judge():
    assert broken_promises(sound_record()) == []
    assert summary(1, SCALE, sound_record())["not_judged"] == [LEVELS]
    assert broken_promises(sound_record(), replace(SCALE, warm_up=FULL.warm_up)) == [LEVELS]


@pytest.mark.parametrize(
    ("damage", "promise"),
    [
        (lambda it: it.mishaps.append("exited"), "no process ends unasked or hangs"),
        (lambda it: it.injections.pop(), "every fault happened"),
        (lambda it: it.campaigns.pop(), "enough work was done"),
        (lambda it: it.campaigns[1].statuses.pop(), "no acknowledged campaign is lost"),
        (lambda it: it.campaigns[1].builds[0].crashes_at_ms.pop(), "no counted crash is lost"),
        (lambda it: it.campaigns.append(campaign(name="twin")), "no phone has two owners"),
        (
            lambda it: it.campaigns[4].builds[0].spans.append(Span("c/1", 5000, 9000)),
            "no seat has two phones",
        ),
        (lambda it: it.roll_call.builds[0].spans.pop(), "the whole fleet works afterwards"),
        (lambda it: it.roll_call.builds[0].advised_hosts.pop(), "the whole fleet works afterwards"),
        (lambda it: it.leftovers.append("a key"), "nothing outlasts the retention"),
    ],
)
def test_each_damage_breaks_its_own_promise(damage, promise):
    record = sound_record()
    damage(record)
    assert broken_promises(record) == [promise]


def test_a_run_that_ended_before_it_began_fails():
    assert len(broken_promises(Record())) == 4


@pytest.mark.parametrize(
    ("lost", "words"),
    [
        (campaign([], []), "never ended"),
        (campaign(builds=[]), "could not be fetched"),
        (campaign([RUNNING, replace(CANCELLED, has_report=False)], [], 1), "could not be fetched"),
        (campaign([RUNNING, replace(FINISHED, ending="failed")]), "failed"),
        (campaign([CANCELLED]), "ended as cancelled"),
        (campaign(cancel_after=1), "ended as completed"),
    ],
)
def test_a_campaign_is_lost(lost, words):
    (problem,) = checks.lost_campaigns([lost])
    assert words in problem


def test_a_campaign_that_took_no_step_needs_no_results():
    idle = replace(CANCELLED, has_report=False, steps=0, crashes=0)
    assert checks.lost_campaigns([campaign([idle], [], cancel_after=0)]) == []


@pytest.mark.parametrize(
    "builds",
    [[], [results(crashes_at_ms=[6000, 8000])], [results(crashes_at_ms=[]), results()]],
    ids=["no report", "a later crash stands in", "only a second build has it"],
)
def test_a_counted_crash_is_lost(builds):
    assert len(checks.lost_crashes([campaign(builds=builds)])) == 1


def test_one_campaigns_leases_on_a_phone_may_not_overlap_at_all():
    def problems(start):
        spans = [Span("a/1", 0, 5000), Span("a/1", start, 9000)]
        return checks.shared_phones([campaign(builds=[results(spans=spans)])])

    assert (len(problems(4999)), len(problems(5000))) == (1, 0)


def test_a_replacement_may_start_when_the_lost_phone_has_stopped():
    spans = [Span("a/1", 0, 9000), Span("a/2", 0, 5000), Span("b/1", 5000, 9000)]
    assert checks.shared_seats([campaign(builds=[results(spans=spans)])]) == []


def test_a_fault_without_effect_is_missing():
    fault, *_ = schedule(1, SCALE)
    assert len(checks.missing_faults([fault], [Injection(fault, 0, 0, False)])) == 1


def test_no_work_falls_short_of_every_floor():
    assert len(checks.too_little_work([], FULL)) == 5


def test_a_cut_trace_gives_its_phones_span_in_unix_time(tmp_path):
    records = [
        {"type": "header", "host": "a", "phone": {"serial": "1"}, "started_unix_ms": 1000},
        {"type": "step", "at_ms": 5, "advice": "given"},
        {"type": "step", "at_ms": 70, "advice": "missed"},
    ]
    lines = [json.dumps(record, separators=(",", ":")) for record in records]
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces/0.jsonl").write_text("\n".join([*lines, '{"type":"step","at_ms":9']))
    (tmp_path / "report.json").write_text('{"steps": 6, "crashes": [{"first_at_ms": 60}]}')
    found = read_results(tmp_path)
    assert (found.spans, found.crashes_at_ms) == ([Span("a/1", 1005, 1070)], [60])
    assert (found.advised_hosts, found.tally["leases_of_killed_hosts"]) == ({"a"}, 1)
