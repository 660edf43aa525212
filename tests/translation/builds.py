"""The programs in each form that an APK can have them in."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from scripts.samples.steps import files_under, step
from scripts.samples.toolchain import PINS, class_path, jars, java

from .toolchain import (
    BUILD,
    HERE,
    TRANSLATOR,
    UNVERIFIED,
    add_resources,
    dex_compiler,
    javac,
    output_of,
    translate,
    write_zip,
)

PROGRAMS = HERE / "programs"
MAIN = "programs.kotlin.KotlinMain"
RECIPE = [Path(__file__), HERE / "toolchain.py", PINS / "r8.txt", PINS / "kotlin.txt"]


def kotlin_runtime() -> list[Path]:
    return [jar for jar in jars("kotlin") if jar.name.startswith(("kotlin-stdlib", "kotlinx-"))]


@cache
def originals() -> list[Path]:
    def build(out: Path) -> None:
        classes = out / "classes"
        javac(PROGRAMS / "java", [], classes, release=17)
        java(
            jars("kotlin"),
            *("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-no-stdlib", "-no-reflect"),
            *("-jvm-target", "17", "-cp", class_path([classes, *kotlin_runtime()])),
            *("-d", classes, PROGRAMS / "kotlin"),
        )
        entries = {
            str(file.relative_to(folder)): file.read_bytes()
            for folder in (classes, PROGRAMS / "resources")
            for file in files_under(folder)
        }
        write_zip(out / "programs.jar", entries)

    sources = [PROGRAMS / part for part in ("java", "kotlin", "resources")]
    folder = step(BUILD / "originals", [*sources, *RECIPE], build)
    return [folder / "programs.jar", *kotlin_runtime()]


@cache
def expected_output() -> str:
    return output_of(originals(), MAIN)


@dataclass(frozen=True)
class Build:
    compiler: str
    mode: str
    min_api: int

    def __str__(self) -> str:
        return f"{self.compiler}-{self.mode}-api{self.min_api}"

    def dex_folder(self) -> Path:
        def build(out: Path) -> None:
            apk = out / "app.zip"
            common = (f"--{self.mode}", "--min-api", str(self.min_api), "--output", apk)
            if self.compiler == "R8":
                rules = ("--pg-conf", PROGRAMS / "keep.pro", "--pg-map-output", out / "mapping.txt")
                dex_compiler("R8", *common, *rules, *originals())
            else:
                dex_compiler("D8", *common, *originals())
                add_resources(apk, originals())

        return step(BUILD / str(self), [*originals(), PROGRAMS / "keep.pro", *RECIPE], build)

    def app_jar(self) -> Path:
        """The programs' own classes get probes, as an app's do."""
        apk = self.dex_folder() / "app.zip"

        def build(out: Path) -> None:
            translate(apk, out, "programs")

        return step(BUILD / f"{self}-translated", [apk, TRANSLATOR], build) / "app.jar"

    def output(self, jar: Path, scratch: Path, *options: str) -> str:
        printed = output_of([jar], *UNVERIFIED, *options, MAIN)
        if self.compiler != "R8":
            return printed
        obfuscated = scratch / "obfuscated.txt"
        obfuscated.write_text(printed, encoding="utf-8")
        mapping = self.dex_folder() / "mapping.txt"
        retrace = ("com.android.tools.r8.retrace.Retrace", "--regex", r"\tat %c\.%m\(%s:%l\)")
        return output_of(jars("r8"), *retrace, mapping, obfuscated)


DEBUG = Build("D8", "debug", 21)
SHRUNK = Build("R8", "release", 35)
BUILDS = [DEBUG, Build("D8", "release", 35), Build("R8", "release", 21), SHRUNK]
