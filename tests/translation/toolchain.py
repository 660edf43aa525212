"""The compilers on the way to dex, the translator, and a JVM to run what comes back."""

import subprocess
import zipfile
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from scripts.jars import fetch
from scripts.samples.dex import repeated
from scripts.samples.steps import ROOT, TOOLS, Argument, files_under, run, step
from scripts.samples.toolchain import JDK, JVM_FLAGS, class_path, jars, java

HERE = Path(__file__).parent
BUILD = TOOLS / "translation"
TRANSLATOR = ROOT / "jvm" / "translator"
DEADLINE_SECONDS = 600
UNVERIFIED = ("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote")

Finished = subprocess.CompletedProcess[str]


@cache
def fetched(jar_list: Path, name: str, subfolder: str) -> list[Path]:
    fetch(jar_list, TOOLS / "jars" / name)
    return sorted((TOOLS / "jars" / name / subfolder).glob("*.jar"))


def own_jars(subfolder: str) -> list[Path]:
    return fetched(HERE / "jars.txt", "translation", subfolder)


def translator_jars() -> list[Path]:
    return fetched(TRANSLATOR / "jars.txt", "translator", "lib")


def javac(sources: Path, libraries: Iterable[Path], out: Path, release: int) -> None:
    run(
        JDK / "bin" / "javac",
        *(f"-J{flag}" for flag in JVM_FLAGS),
        *("--release", str(release), "-g", "-proc:none", "-cp", class_path(libraries), "-d", out),
        *files_under(sources, "*.java"),
    )


@cache
def translator() -> list[Path]:
    def build(out: Path) -> None:
        javac(TRANSLATOR / "src", translator_jars(), out, release=21)

    return [step(BUILD / "translator", [TRANSLATOR], build), *translator_jars()]


@cache
def tools() -> list[Path]:
    """The check's own Java programs, and what translated classes expect of the runner."""
    libraries = [*translator_jars(), *own_jars("junit")]

    def build(out: Path) -> None:
        javac(HERE / "tools", [*translator(), *libraries], out, release=21)

    return [
        step(BUILD / "tools", [HERE / "tools", TRANSLATOR, HERE / "jars.txt"], build),
        *libraries,
    ]


def jvm(*arguments: Argument, cwd: Path | None = None) -> Finished:
    return subprocess.run(
        [JDK / "bin" / "java", "-Dstdout.encoding=UTF-8", *arguments],
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=DEADLINE_SECONDS,
    )


def run_program(classes: Iterable[Path], *arguments: Argument, cwd: Path | None = None) -> Finished:
    """JVM options may come before the program's name."""
    return jvm(*JVM_FLAGS, "-cp", class_path([*classes, *tools()]), *arguments, cwd=cwd)


def output_of(classes: Iterable[Path], *arguments: Argument, cwd: Path | None = None) -> str:
    done = run_program(classes, *arguments, cwd=cwd)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


def dex_compiler(name: str, *arguments: Argument) -> None:
    java(jars("r8"), f"com.android.tools.r8.{name}", "--lib", JDK, *arguments)


def assemble(sources: Path, dex: Path) -> bytes:
    libraries = [*own_jars("smali"), *translator_jars()]
    command = ("com.android.tools.smali.smali.Main", "assemble", "--api", "28")
    done = jvm(*JVM_FLAGS, "-cp", class_path(libraries), *command, "--output", dex, sources)
    assert dex.is_file() and not done.stderr, done.stderr
    return dex.read_bytes()


def write_zip(path: Path, entries: Mapping[str, bytes]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def read_zip(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def add_resources(apk: Path, sources: Iterable[Path]) -> None:
    """D8 leaves Java resources to the packager."""
    entries = {name: content for jar in sources for name, content in read_zip(jar).items()}
    resources = {name: content for name, content in entries.items() if not name.endswith(".class")}
    write_zip(apk, resources | read_zip(apk))


def try_translating(apks: Iterable[Path], out: Path, package: str, *more: Argument) -> Finished:
    return jvm(
        *(f"@{TRANSLATOR / 'jvm.options'}", "-cp", class_path(translator())),
        *("tapswarm.translator.Main", "--out", out, "--package", package),
        *repeated("--apk", apks),
        *more,
    )


def translate(apk: Path, out: Path, package: str, *more: Argument) -> Path:
    """Returns app.jar. No method may be left untranslated."""
    done = try_translating([apk], out, package, *more)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    return out / "app.jar"


def sabotage(fault: str, prefix: str, jar: Path, out: Path) -> Path:
    output_of([], "tools.Sabotage", fault, prefix, jar, out)
    return out


def verifier_complaints(jar: Path, *options: str) -> list[str]:
    *complaints, total = output_of([], "tools.Verify", jar, *options).splitlines()
    classes = sum(name.endswith(".class") for name in read_zip(jar))
    assert total == f"verified {classes - len(complaints)}"
    return complaints
