"""What each strategy finds in other people's apps: the crashes that users reported, and code."""

from statistics import mean, median

from bench.common import heading, row
from bench.real_runs import NEEDS_APPS, Outcome, Plan, explore_all, has_apps, table

# Only these apps' traces were read while `swarm` was tuned.
TUNING = [
    *("activitydiary", "acv", "birthdroid", "librenews", "markor-0.3.2"),
    *("newsblur", "notepad", "obd-reader", "opensudoku", "transistor"),
]
LARGER = [
    *("aimsicd", "anymemo", "aphotomanager", "car-report"),
    *("materialistic", "memento", "openlauncher", "smssync"),
]
BUG_STEPS = 3000
CODE_STEPS = 1000
SEEDS = (1, 2, 3)
PART_SEEDS = (11,)
STRATEGIES = ("swarm", "fastbot", "monkey", "mubot", "sapienz")
PUBLISHED = ("sapienz", "stoat", "monkey")
# Simulated apps cannot show what these gain.
REAL_APP_PARTS = [
    *("coverage", "lifecycle", "bad_input", "clean_starts"),
    *("menu_key", "haste", "links", "wandering"),
]

Flags = tuple[str, ...]


def known_crashes() -> None:
    heading("Known crashes", "Crash", "Tuned on", "`swarm`", "Sapienz", "Stoat", "Monkey")
    bugs = table("known-crashes.tsv")
    apps = sorted({bug["app"] for bug in bugs})
    if not has_apps(apps):
        return row(NEEDS_APPS)
    outcomes = {it.plan.app: it for it in explore_all(Plan(app, BUG_STEPS) for app in apps)}
    found = [bug for bug in bugs if outcomes[bug["app"]].has_found(bug)]
    for bug in bugs:
        marks = (bug["app"] in TUNING, bug in found)
        row(bug["bug"], *("yes" if it else "no" for it in marks), *map(bug.get, PUBLISHED))
    published = sum(bug["sapienz"] != "-" for bug in found)
    print(f"\nFound: {len(found)} of {len(bugs)}, and {published} of those with published results.")
    crashes = [crash for it in outcomes.values() for crash in it.report["crashes"]]
    lengths = [crash["replay_steps"] for crash in crashes if crash["reproduced"]]
    steps = median(lengths or [0])
    print(f"{len(lengths)} of {len(crashes)} crashes replay, in a median of {steps} steps.")


def explore_untriaged(apps: list[str], seeds: tuple[int, ...], flags: Flags) -> list[Outcome]:
    flags = (*flags, "--triage=0", "--screenshots=0")
    return explore_all(Plan(app, CODE_STEPS, seed, flags) for app in apps for seed in seeds)


def covered(runs: list[Outcome]) -> list[float]:
    """For each app, the median of its seeds."""
    apps = dict.fromkeys(run.plan.app for run in runs)
    return [median(run.covered for run in runs if run.plan.app == app) for app in apps]


def crashes_of(runs: list[Outcome]) -> set[tuple[str, str]]:
    return {crash for run in runs for crash in run.signatures}


def coverage() -> None:
    heading("Code covered", "Strategy", *LARGER, "Median", "`swarm` against it", "Crashes")
    if not has_apps(LARGER):
        return row(NEEDS_APPS)
    swarm = covered(explore_untriaged(LARGER, SEEDS, ()))
    for strategy in STRATEGIES:
        flags = () if strategy == "swarm" else (f"--strategy={strategy}",)
        runs = explore_untriaged(LARGER, SEEDS, flags)
        shares = covered(runs)
        lead = median(ours / theirs for ours, theirs in zip(swarm, shares, strict=True))
        cells = (f"{it:.1%}" for it in (*shares, median(shares)))
        row(f"`{strategy}`", *cells, f"{lead:.2f}", len(crashes_of(runs)))


def compare(title: str, contenders: dict[str, Flags]) -> None:
    """Each contender against the first, on the apps that may be tuned on."""
    changes = ("Mean change", "Apps with more / less", "Crashes", "Lost / gained")
    heading(title, "", "Mean code covered", *changes)
    if not has_apps(TUNING):
        return row(NEEDS_APPS)
    first = explore_untriaged(TUNING, PART_SEEDS, next(iter(contenders.values())))
    for name, flags in contenders.items():
        runs = explore_untriaged(TUNING, PART_SEEDS, flags)
        ratios = [own / other for own, other in zip(covered(runs), covered(first), strict=True)]
        more, less = sum(it > 1.01 for it in ratios), sum(it < 0.99 for it in ratios)
        own, others = crashes_of(runs), crashes_of(first)
        code = (f"{mean(covered(runs)):.1%}", f"{mean(ratios) - 1:+.1%}", f"{more} / {less}")
        row(name, *code, len(own), f"{len(others - own)} / {len(own - others)}")


def motifs() -> None:
    for strategy, plain in (("swarm", ()), ("sapienz", ("--strategy=sapienz",))):
        contenders = {"no motifs": plain, "motifs": (*plain, "--motif-rate=10")}
        compare(f"Motifs in {strategy}, on real apps", contenders)


def ablate() -> None:
    contenders: dict[str, Flags] = {"all parts": ()}
    contenders |= {
        f"without `{part}`": (f"--without={part}",) for part in (*REAL_APP_PARTS, "model")
    }
    contenders["without the first eight"] = tuple(f"--without={part}" for part in REAL_APP_PARTS)
    compare("Parts of swarm, on real apps", contenders)
