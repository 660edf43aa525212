"""Runs the build's programs, and skips a step whose inputs are as they last were."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
DEADLINE_SECONDS = 1800

Argument = str | Path


class BuildError(Exception):
    pass


def run(*command: Argument) -> None:
    """A program's output is shown only if it fails."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise BuildError(f"{name} did not end in {DEADLINE_SECONDS} s") from error
    if done.returncode != 0:
        sys.stderr.write(done.stdout + done.stderr)
        raise BuildError(f"{name} ended with status {done.returncode}")


def files_under(path: Path, pattern: str = "*") -> list[Path]:
    if path.is_file():
        return [path]
    return sorted(file for file in path.rglob(pattern) if file.is_file())


def fingerprint(inputs: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in inputs:
        for file in files_under(path):
            digest.update(f"{file.relative_to(ROOT)} {file.stat().st_size}\n".encode())
            digest.update(file.read_bytes())
    return digest.hexdigest()


def step(folder: Path, inputs: Iterable[Path], make: Callable[[Path], None]) -> Path:
    """Has `make` fill an empty folder, unless it already did so from the same inputs."""
    receipt = folder.with_name(f"{folder.name}.inputs")
    current = fingerprint(inputs)
    if folder.is_dir() and receipt.is_file() and receipt.read_text() == current:
        return folder
    print(f"making {folder.relative_to(ROOT)}", flush=True)
    receipt.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    make(folder)
    receipt.write_text(current)
    return folder
