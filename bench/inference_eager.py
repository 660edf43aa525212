"""Prints the CPU seconds of one decision as the paper serves it: eager PyTorch on four maps."""

import statistics
import sys
import time
from pathlib import Path

import torch

from training.bundle import load_network
from training.network import GESTURE_VALUES, MAP_HEIGHT, MAP_WIDTH, SCREENS

ROUNDS = 5


def main(bundle: str, maps: str) -> None:
    torch.set_num_threads(1)
    network = load_network(bundle)
    cells = torch.frombuffer(bytearray(Path(maps).read_bytes()), dtype=torch.float32)
    decisions = cells.view(-1, 1, SCREENS, MAP_HEIGHT, MAP_WIDTH)
    gestures = torch.zeros(1, SCREENS, GESTURE_VALUES)

    def seconds_each() -> float:
        start = time.process_time()
        for decision in decisions:
            network(decision, gestures)
        return (time.process_time() - start) / len(decisions)

    with torch.inference_mode():
        seconds_each()
        print(statistics.median(seconds_each() for _ in range(ROUNDS)))


if __name__ == "__main__":
    main(*sys.argv[1:])
