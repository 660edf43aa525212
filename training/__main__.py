"""Trains the model on traces and writes a model file. Run it again to resume."""

import argparse
import logging
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from .dataset import Dataset, TrainingError
from .pipeline import train
from .recipes import RECIPES, Pretraining, Recipe, Schedule

# These go to `tapswarm model export` as they are.
SOURCES = {
    "traces": "a folder of traces",
    "screens": "UI dumps or simulated apps for pretraining",
    "without-apps-of": "leave out every app that has a trace in this folder",
}


def version_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,63}", text) or text in ("default", "mubot"):
        raise argparse.ArgumentTypeError(
            "use 1 to 63 of the characters A-Z a-z 0-9 - _; `default` and `mubot` are reserved"
        )
    return text


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    add = parser.add_argument
    for name, meaning in SOURCES.items():
        required, text = name == "traces", f"{meaning}; may be repeated"
        add(f"--{name}", dest=name, action="append", metavar="PATH", required=required, help=text)
    add("--out", type=Path, required=True, metavar="FILE", help="the model file to write")
    add("--version", type=version_name, required=True, help="the name to give to --model later")
    add("--recipe", choices=RECIPES, default="paper", help="how to train; default: paper")
    add("--kernels", type=positive, help="kernels in the predicted mixture; default: 8")
    add("--steps", type=positive, help="training steps in each stage; overrides the recipe")
    add("--batch", type=positive, help="batch size in each stage; overrides the recipe")
    add("--seed", type=int, default=0, help="the random seed; default: 0")
    add("--skip-bad", action="store_true", help="report bad traces and skip them")
    add("--work", type=Path, metavar="DIR", help="for arrays and checkpoints; default: FILE.work")
    add("--tapswarm", default="tapswarm", metavar="FILE", help="default: the binary on PATH")
    return parser.parse_args()


def recipe_of(args: argparse.Namespace) -> Recipe:
    def resized(it: Schedule) -> Schedule:
        return replace(it, steps=args.steps or it.steps, batch=args.batch or it.batch)

    recipe = RECIPES[args.recipe]
    plan = recipe.pretraining
    return replace(
        recipe,
        kernels=args.kernels or recipe.kernels,
        seed=args.seed,
        network=resized(recipe.network),
        scorer=resized(recipe.scorer),
        pretraining=Pretraining(resized(plan.encoder), resized(plan.sequence)) if plan else None,
    )


def main() -> int:
    args = arguments()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    recipe, work = recipe_of(args), args.work or Path(f"{args.out}.work")
    export = [args.tapswarm, "model", "export", f"--out={work / 'dataset'}"]
    export += [f"--variants={recipe.variants}", f"--seed={recipe.seed}"]
    export += [f"--{name}={path}" for name in SOURCES for path in vars(args)[name] or []]
    export += ["--skip-bad"] if args.skip_bad else []
    try:
        args.out.parent.mkdir(parents=True, exist_ok=True)
        if status := subprocess.run(export, check=False).returncode:
            return status
        train(Dataset.load(work / "dataset"), recipe, args.version, work, args.out)
    except (TrainingError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
