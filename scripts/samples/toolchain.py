"""The pinned programs that stand in for an Android SDK. Each is fetched when first needed."""

import os
import platform
import shutil
import zipfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from scripts.jars import fetch
from scripts.samples.steps import ROOT, TOOLS, Argument, BuildError, run, step

JDK = TOOLS / "jdk"
BUILD = TOOLS / "samples" / "build"
PINS = ROOT / "scripts" / "pins"
MIN_API = "26"
TARGET_API = "35"
# These runs are too short to repay the optimising compiler or a parallel collector.
# R8 is faster with more room for new objects and for compiled code.
JVM_FLAGS = (
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=256m",
    "-Xmn1g",
    "-Xmx3g",
)


@cache
def pinned(name: str) -> Path:
    folder = TOOLS / "jars" / name
    fetch(PINS / f"{name}.txt", folder)
    return folder


def jars(name: str, subfolder: str = "lib") -> list[Path]:
    return sorted((pinned(name) / subfolder).glob("*.jar"))


def class_path(paths: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, paths))


def java(libraries: Iterable[Path], *arguments: Argument) -> None:
    run(JDK / "bin" / "java", *JVM_FLAGS, "-cp", class_path(libraries), *arguments)


def android_jar() -> Path:
    return jars("android", "platform")[0]


@cache
def aapt2() -> Path:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        installed = shutil.which("aapt2")
        if not installed:
            raise BuildError(
                "the pinned aapt2 runs only on Linux on x86-64: "
                f"put one on the PATH that reads API {TARGET_API}"
            )
        return Path(installed)

    def unpack(folder: Path) -> None:
        with zipfile.ZipFile(jars("android", "aapt2")[0]) as archive:
            Path(archive.extract("aapt2", folder)).chmod(0o755)

    return step(BUILD / "aapt2", [PINS / "android.txt"], unpack) / "aapt2"
