"""Turns classes into dex: with D8 as a debug build does, or with R8 as a release build does."""

from collections.abc import Iterable
from pathlib import Path

from scripts.samples.steps import Argument
from scripts.samples.toolchain import JDK, MIN_API, android_jar, jars, java


def repeated(flag: str, values: Iterable[Path]) -> list[Argument]:
    return [part for value in values for part in (flag, value)]


def run_compiler(name: str, out: Path, *arguments: Argument) -> None:
    # The platform's jar has no `java.*`, so that comes from the JDK.
    platform = repeated("--lib", [android_jar(), JDK])
    main_class = f"com.android.tools.r8.{name}"
    java(jars("r8"), main_class, "--min-api", MIN_API, "--output", out, *platform, *arguments)


def debug(program: list[Path], libraries: list[Path], out: Path) -> None:
    run_compiler("D8", out, "--debug", *repeated("--classpath", libraries), *program)


def release(program: list[Path], rules: list[Path], out: Path) -> None:
    """Writes `code.zip`, which has the libraries' Java resources too, and `mapping.txt`."""
    mapping: list[Argument] = ["--pg-map-output", out / "mapping.txt"]
    run_compiler(
        "R8", out / "code.zip", "--release", *mapping, *repeated("--pg-conf", rules), *program
    )
