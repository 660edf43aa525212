"""The app under test: a synthetic one, with so many crashes that new ones come throughout."""

import json
import lzma
from pathlib import Path

from tests.rig.paths import ROOT


def write_app(path: Path, crash_odds: int) -> None:
    """One transition in `crash_odds` crashes, and each screen has a crash of its own."""
    app = json.loads(lzma.decompress((ROOT / "apps/synthetic-200.json.xz").read_bytes()))
    for screen in app["screens"]:
        name = f"{screen['id']}Trap"
        frames = [f"{screen['activity']}.{name}(Trap.java:1)"]
        app["crashes"][name] = {"kind": "java", "error": "java.lang.Error", "frames": frames}
        for edge in screen["edges"]:
            edge["to"] = edge["to"] * (crash_odds - 1) + [f"@crash:{name}"] * len(edge["to"])
    path.write_text(json.dumps(app))
