"""How far JVM phones get in other people's apps, and every crash that they report there."""

from bench.common import heading, real_apk, row
from bench.real_runs import NEEDS_APPS, Outcome, Plan, explore_all, has_apps, table

STEPS = 150
API_DEMOS_STEPS = 3000
ENOUGH_STATES = 3


def cells(outcome: Outcome) -> list[object]:
    report = outcome.report
    code = report.get("code") or {}
    return [
        outcome.plan.app,
        report["states"],
        f"{report['activities']['visited']} of {report['activities']['total']}",
        f"{code['methods_covered'] / code['methods_total']:.0%}"
        if code.get("methods_total")
        else "",
        len(report["crashes"]),
        len(report["unsupported"]),
        report["reason"] or "",
    ]


def run() -> None:
    columns = ["States", "Activities", "Methods", "Crashes", "Unsupported", "Why not explored"]
    heading("Real apps on JVM phones", "App", *columns)
    steps = dict.fromkeys(sorted(app["app"] for app in table("apps.tsv")), STEPS)
    if not has_apps(steps):
        return row(NEEDS_APPS)
    if real_apk("apidemos"):
        steps = {"apidemos": API_DEMOS_STEPS, **steps}
    outcomes = explore_all(Plan(app, count, flags=("--triage=0",)) for app, count in steps.items())
    for outcome in outcomes:
        row(*cells(outcome))
    listed = [outcome for outcome in outcomes if outcome.plan.app != "apidemos"]
    explored = sum(outcome.report["states"] >= ENOUGH_STATES for outcome in listed)
    print(f"\n{explored} of {len(listed)} apps reached {ENOUGH_STATES} states.")

    heading("Their crashes", "App", "Error", "Where")
    for outcome in outcomes:
        for crash in outcome.report["crashes"]:
            row(outcome.plan.app, crash["error"], crash["location"])
