"""Runs a container's command as a plain process, changing only addresses and paths."""

import os
import re
import signal
from pathlib import Path

from tests.rig.paths import TOOLS
from tests.rig.process import PATIENCE_SECONDS, Process

from .tools import run


class Container:
    def __init__(self, folder, command, env, moves):
        """`moves` maps each address, port and path of the container to its place here."""
        self.folder, self.moves, self.process = folder, moves, None
        # Nothing may appear here: it stands for the read-only root.
        self.root = folder / "root"
        self.root.mkdir(parents=True)
        path = f"{moves['/usr/local/bin']}:{TOOLS}:{os.environ['PATH']}"
        self.env = {"PATH": path, "HOME": self.root, "TMPDIR": moves.get("/tmp", self.root)}
        self.env |= {name: self.moved(value) for name, value in env.items()}
        self.command = command

    def moved(self, text):
        olds = "|".join(map(re.escape, sorted(self.moves, key=len, reverse=True)))
        whole = rf"(?<![\w.-])(?:{olds})(?![\w.-])"
        return re.sub(whole, lambda found: str(self.moves[found[0]]), text)

    def write(self, path, text):
        file = Path(self.moved(path))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text if text.startswith("-----BEGIN") else self.moved(text))

    def inside(self, command):
        variables = [f"{name}={value}" for name, value in self.env.items()]
        return ["env", "-i", f"--chdir={self.root}", *variables, *map(self.moved, command)]

    def start(self, stack):
        command = self.inside(self.command)
        self.process = stack.enter_context(Process(self.folder / "log", *command))
        # `tini` passes SIGTERM on, and SIGKILL would orphan its child.
        stack.callback(self.stop)
        return self

    def execute(self, *command):
        return run(*self.inside(command))

    def wait(self, seconds=PATIENCE_SECONDS):
        return self.process.child.wait(seconds)

    def stop(self, seconds=PATIENCE_SECONDS):
        self.process.child.send_signal(signal.SIGTERM)
        return self.wait(seconds)

    def succeeds(self, command):
        with Process(self.folder / "probe.log", *self.inside(command)) as probe:
            return probe.child.wait(PATIENCE_SECONDS) == 0
