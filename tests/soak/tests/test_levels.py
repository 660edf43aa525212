from collections import Counter

import pytest

from tests.soak.costs import costs
from tests.soak.gauges import Reading, lasting_keys
from tests.soak.levels import SLACK, levels, still_growing
from tests.soak.scale import FULL

TIMES = range(0, FULL.seconds, 5)
FLAT = [Reading(at, "flat", gauge, 100) for at in TIMES for gauge in SLACK]


def problems(subject, gauge, value, life=lambda at: 1):
    readings = [Reading(at, subject, gauge, value(at), life(at)) for at in TIMES]
    return still_growing(levels(FLAT + readings, FULL.warm_up))


@pytest.mark.parametrize("gauge", SLACK)
def test_steady_growth_fails(gauge):
    (problem,) = problems("host-0", gauge, lambda at: 100 + 4 * at / 60)
    assert f"host-0's {gauge} grew" in problem


def test_a_warm_up_and_a_sawtooth_pass():
    assert problems("artifacts", "disk_mb", lambda at: min(at, FULL.warm_up) + at % 200) == []


def test_a_restart_does_not_hide_a_leak():
    (problem,) = problems("host-0", "memory_mb", lambda at: at % 1300, lambda at: at // 1300)
    assert "grew" in problem


def test_lives_that_are_all_short_cannot_pass():
    (problem,) = problems("host-0", "memory_mb", lambda at: 100, lambda at: at // 300)
    assert "has only 60 readings" in problem


def test_redis_is_judged_across_its_restarts():
    (problem,) = problems("redis-0", "memory_mb", lambda at: at, lambda at: at // 300)
    assert "grew" in problem


def test_a_gauge_that_was_never_read_cannot_pass():
    readings = [it for it in FLAT if it.gauge != "keys"]
    assert still_growing(levels(readings, 0)) == ["keys was never read"]


@pytest.mark.parametrize(
    ("name", "milliseconds_left", "counted"),
    [
        ("merged:7:0", 60_000, 0),
        ("merged:7:0", -2, 0),
        ("merged:7:0", 60_001, 1),
        ("merged:7:0", -1, 1),
        ("counts", 5, 1),
    ],
)
def test_only_a_receipt_that_goes_within_a_minute_is_left_out(name, milliseconds_left, counted):
    assert (
        lasting_keys({f"tapswarm:v1:app:{{a.b}}:hash1:{name}": milliseconds_left})["app"] == counted
    )


def test_costs_add_up_over_lives_and_leave_starting_out():
    values = [(1, 5), (1, 8), (2, 4), (2, 5)]
    readings = [Reading(0, "host-1", "cpu_seconds", value, life) for life, value in values]
    assert costs(readings, Counter(actions=2000))["host"]["cpu_ms_per_action"] == 2
