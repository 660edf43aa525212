"""Our Java and Kotlin programs print the same after the round trip as before it."""

import re
from pathlib import Path

import pytest

from .builds import BUILDS, DEBUG, MAIN, Build, expected_output
from .toolchain import UNVERIFIED, output_of, run_program, sabotage, translate, verifier_complaints

# The JDK's own classes are left to the interpreter, which saves most of the compiling.
COMPILE_EVERYTHING = (
    "-Xcomp",
    "-XX:CompileCommand=quiet",
    *(f"-XX:CompileCommand=exclude,{jdk}/*.*" for jdk in ("java", "jdk", "sun")),
)
# Collections at every few allocations make the JVM work out which locals hold objects.
SMALL_HEAP = ("-Xmn1m",)
ENGINES = {
    "interpreter": ("-Xint", *SMALL_HEAP),
    "C1": (*COMPILE_EVERYTHING, *SMALL_HEAP),
    "C2": (*COMPILE_EVERYTHING, "-XX:TieredStopAtLevel=4", "-XX:-TieredCompilation"),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_output_is_the_originals(build: Build, engine: str, tmp_path: Path) -> None:
    printed = build.output(build.app_jar(), tmp_path, *ENGINES[engine])
    assert printed.splitlines() == expected_output().splitlines()


@pytest.mark.parametrize("build", [each for each in BUILDS if each.compiler == "D8"], ids=str)
def test_the_jvm_verifies_every_class(build: Build) -> None:
    assert verifier_complaints(build.app_jar()) == []


@pytest.mark.parametrize("build", [each for each in BUILDS if each.compiler == "R8"], ids=str)
def test_the_jvm_verifies_all_of_a_shrunk_build_but_its_constructors(build: Build) -> None:
    assert verifier_complaints(build.app_jar(), "--any-constructor") == []
    assert any("wrong <init>" in complaint for complaint in verifier_complaints(build.app_jar()))


def test_methods_with_locks_can_be_compiled() -> None:
    only_locks = ("-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,programs.Monitors::*")
    without_probes = [DEBUG.app_jar().with_name("classes.jar"), DEBUG.app_jar()]
    log = output_of(
        without_probes,
        *UNVERIFIED,
        "-Xcomp",
        "-XX:-Inline",
        *only_locks,
        "-XX:+PrintCompilation",
        MAIN,
    )
    compiled = set(re.findall(r"programs\.Monitors::(\w+)", log))
    assert compiled >= {"nested", "increment", "countAndSignal", "await"}
    assert "COMPILE SKIPPED" not in log


def test_a_second_translation_has_the_same_bytes(tmp_path: Path) -> None:
    translate(DEBUG.dex_folder() / "app.zip", tmp_path, "programs")
    for name in ("app.jar", "classes.jar", "code.json"):
        assert (tmp_path / name).read_bytes() == DEBUG.app_jar().with_name(name).read_bytes()


@pytest.mark.parametrize(
    ("fault", "prefix", "first_difference"),
    [
        ("swapped-comparison", "programs/kotlin/Vector", "contains"),
        ("nan-bias", "programs/Numbers", "floats"),
        ("handler-order", "programs/Exceptions", "handler"),
        ("no-annotations", "programs/Reflection", "public synchronized"),
        ("shifted-lines", "programs/Traces", "\tat programs.Traces"),
    ],
)
def test_a_planted_fault_shows(
    fault: str, prefix: str, first_difference: str, tmp_path: Path
) -> None:
    broken = sabotage(fault, prefix, DEBUG.app_jar(), tmp_path / "broken.jar")
    printed = run_program([broken], *UNVERIFIED, MAIN).stdout.splitlines()
    missing = [line for line in expected_output().splitlines() if line not in printed]
    assert missing[0].startswith(first_difference)


@pytest.mark.parametrize("fault", ["int-for-float", "small-stack"])
def test_the_verifier_finds_a_planted_fault(fault: str, tmp_path: Path) -> None:
    broken = sabotage(fault, "programs/Tables", DEBUG.app_jar(), tmp_path / "broken.jar")
    (complaint,) = verifier_complaints(broken)
    assert complaint.startswith("programs.Tables: java.lang.VerifyError")
