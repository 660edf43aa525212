"""Builds the sample apps, or those that are named, as .tools/samples/NAME.apk."""

import argparse
import sys

from scripts.jars import FetchError
from scripts.samples.build import SAMPLES, build
from scripts.samples.steps import BuildError
from scripts.samples.toolchain import JDK


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m scripts.samples", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SAMPLES))
    names = parser.parse_args().names or list(SAMPLES)
    for name in names:
        if name not in SAMPLES:
            parser.error(f"there is no sample named {name}: choose from {', '.join(SAMPLES)}")
    if not JDK.is_dir():
        sys.exit(f"{JDK} is missing: `make samples` finds or installs a JDK first")
    for name in names:
        try:
            build(name, SAMPLES[name])
        except (BuildError, FetchError, OSError) as error:
            sys.exit(f"the sample {name} could not be built: {error}")


if __name__ == "__main__":
    main()
