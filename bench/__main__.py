"""Runs the named parts, or all of them, and prints Markdown tables."""

import argparse

from bench import (
    aiming,
    exploring,
    fleet,
    history,
    inference,
    jvm_speed,
    latecomer,
    motifs,
    paths,
    portal,
    real_apps,
    real_bugs,
    redis_load,
    scale,
    speed,
    steering,
    toolkits,
    triage,
    upgrade,
)

PARTS = {
    "speed": speed.run,
    "exploring": exploring.run,
    "parts": exploring.ablate,
    "toolkits": toolkits.run,
    "triage": triage.run,
    "paths": paths.run,
    "fleet": fleet.run,
    "scale": scale.run,
    "redis": redis_load.run,
    "latecomer": latecomer.run,
    "upgrade": upgrade.run,
    "inference": inference.run,
    "mining": motifs.speed,
    "motifs": motifs.experiment,
    "portal": portal.run,
    "steering": steering.run,
    "focus": aiming.focus,
    "changes": aiming.changes,
    "history": history.run,
    "jvm": jvm_speed.run,
    "real-apps": real_apps.run,
    "known-crashes": real_bugs.known_crashes,
    "coverage": real_bugs.coverage,
    "real-motifs": real_bugs.motifs,
    "real-parts": real_bugs.ablate,
}

parser = argparse.ArgumentParser(prog="make bench")
parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
names = parser.parse_args().parts or list(PARTS)
if unknown := [name for name in names if name not in PARTS]:
    parser.error(f"no part is named {unknown[0]}; choose among {', '.join(PARTS)}")
for name in names:
    PARTS[name]()
