"""The programs under test and around it, and a way to run one to its end."""

import os
import subprocess
from pathlib import Path

from tests.rig.paths import DEBUG_BINARY, ROOT
from tests.rig.process import PATIENCE_SECONDS

TAPSWARM = Path(os.environ.get("TAPSWARM_BINARY") or DEBUG_BINARY)
DEPLOY_TOOLS = ROOT / ".tools/deploy/bin"


def run(*command, env=None, input=None, status=0, seconds=PATIENCE_SECONDS):
    """Returns its output, or its errors if it is meant to fail. It inherits only PATH."""
    done = subprocess.run(
        list(map(str, command)),
        env={"PATH": os.environ["PATH"], "HOME": "/nonexistent", **(env or {})},
        input=input or "",
        capture_output=True,
        text=True,
        timeout=seconds,
    )
    assert done.returncode == status, f"{command}:\n{done.stdout}{done.stderr}"
    return done.stderr if status else done.stdout
