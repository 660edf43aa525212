"""Commons Lang and Commons Codec pass their own tests after the round trip of code and tests."""

import zipfile
from collections import Counter
from functools import cache
from pathlib import Path

from scripts.samples.dex import repeated
from scripts.samples.steps import Argument, step

from .builds import RECIPE
from .toolchain import (
    BUILD,
    UNVERIFIED,
    add_resources,
    dex_compiler,
    output_of,
    own_jars,
    read_zip,
    sabotage,
    translate,
)

VARYING = ("lang3/concurrent/", "lang3/time/", "ThreadUtils", "Random")
BENCHMARKS = ("Perf", "HashSetvBitSet")
# It spends 50 s in the JDK, on every locale's dates.
SLOW = ("ExtendedMessageFormat",)
LEFT_OUT = (*VARYING, *BENCHMARKS, *SLOW)
# The tests are older than the JDK's modules.
OPENS = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.lang", "java.util")]


@cache
def suite_apk() -> Path:
    def build(out: Path) -> None:
        junit = repeated("--classpath", own_jars("junit"))
        options = ("--debug", "--min-api", "26", "--output", out / "app.zip")
        dex_compiler("D8", *options, *junit, *own_jars("suite"))
        add_resources(out / "app.zip", own_jars("suite"))

    return step(BUILD / "suite", [*own_jars("suite"), *RECIPE], build) / "app.zip"


def outcomes(jars: list[Path], scratch: Path, *options: str) -> Counter[str]:
    """Lines such as `passed testChop(StringUtilsTest)`, each with how often it occurs."""
    tests = sorted(
        name.removesuffix(".class").replace("/", ".")
        for jar in own_jars("suite")
        for name in read_zip(jar)
        if name.endswith("Test.class") and not any(part in name for part in (*LEFT_OUT, "$"))
    )
    # Some tests open their data as files, at this path.
    classes = scratch / "src" / "test" / "resources"
    for jar in jars:
        with zipfile.ZipFile(jar) as archive:
            archive.extractall(classes)
    results = scratch / "results.txt"
    command: list[Argument] = ["tools.RunSuite", results, *tests]
    output_of([classes], "-Xmx1g", *OPENS, *options, *command, cwd=scratch)
    return Counter(results.read_text().splitlines())


def test_each_test_has_the_originals_outcome(tmp_path: Path) -> None:
    platform = repeated("--platform", own_jars("junit"))
    translated = translate(suite_apk(), tmp_path, "org.apache.commons", *platform)
    # Tests of reflection that expect the source's order of fields fail on a phone too.
    originals = [
        sabotage("dex-field-order", "org/", jar, tmp_path / jar.name) for jar in own_jars("suite")
    ]

    before = outcomes(originals, tmp_path / "before")
    after = outcomes([translated], tmp_path / "after", *UNVERIFIED)

    assert (after - before, before - after) == (Counter(), Counter())
    totals = Counter(line.split()[0] for line in after.elements())
    assert totals["passed"] > 3500
    assert totals["failed"] < 20
