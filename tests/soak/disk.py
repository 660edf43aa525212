"""Measures folders that change while they are read."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

BLOCK_BYTES = 512


@dataclass(frozen=True)
class Usage:
    files: int
    bytes: int


def usage(folder: Path) -> Usage:
    sizes = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                facts = os.stat(os.path.join(parent, name))
                # Kafka's indexes are sparse.
                sizes.append(min(facts.st_size, facts.st_blocks * BLOCK_BYTES))
    return Usage(len(sizes), sum(sizes))
