"""Dex that is written by hand or generated: legal but rare, beyond the JVM's limits, or illegal."""

from pathlib import Path

import pytest

from .builds import PROGRAMS
from .toolchain import (
    UNVERIFIED,
    assemble,
    output_of,
    try_translating,
    verifier_complaints,
    write_zip,
)

UNSUPPORTED = "tapswarm.boot.Unsupported: "


def translated(sources: Path, folder: Path) -> tuple[Path, list[str]]:
    """app.jar, and the translator's lines on what it left out."""
    apk = write_zip(folder / "app.apk", {"classes.dex": assemble(sources, folder / "classes.dex")})
    done = try_translating([apk], folder, "unusual")
    assert done.returncode == 0, done.stderr
    return folder / "app.jar", done.stdout.splitlines()


def results(jar: Path, class_name: str, *options: str) -> dict[str, str]:
    lines = output_of([jar], *UNVERIFIED, *options, "tools.CallEach", class_name).splitlines()
    return {name: result for name, _, result in (line.partition("=") for line in lines)}


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory: pytest.TempPathFactory) -> tuple[Path, list[str]]:
    return translated(PROGRAMS / "smali", tmp_path_factory.mktemp("smali"))


@pytest.mark.parametrize("engine", ["-Xint", "-Xcomp"])
def test_rare_forms(by_hand: tuple[Path, list[str]], engine: str) -> None:
    assert results(by_hand[0], "unusual.Unusual", engine) == {
        "oneZeroAsThreeKinds": "[0, 0.0, null]",
        "twoConstantsAsTwoKinds": "[1065353216, 1.0, null]",
        "overlappingWideMove": "fedcba9876543210",
        "kindChangesInsideTry": "kept",
        "catchOfMissingClass": "null array",
        "constructedThroughAlias": "alias",
        "finalFieldWrittenLate": "[7, -0.0, interface java.util.List]",
        "primitiveClass": "long",
        "methodHandle": "ff",
        "methodType": "(double,int[])void",
        "callSite": "CAPTURED",
        "inheritedConstructorAndSuperCalls": "inherited",
        "objectIsReleased": "null",
    }


def test_an_illegal_method_throws_and_the_rest_runs(by_hand: tuple[Path, list[str]]) -> None:
    jar, gaps = by_hand
    reasons = {
        "intAsObject": "register v0 holds no reference where one is read",
        "setOnOnePathOnly": "register v1 holds no reference where one is read",
        "halfOfLongOverwritten": "register v0 holds no long where one is read",
        "stringAsArray": "register v0 is used as an array, and may hold none",
        "exceptionFromNowhere": "it reaches a move-exception without an exception",
        "noReturn": "it runs past its last instruction",
    }
    sentences = {
        name: f"unusual.Illegal.{name} could not be translated: {reason}."
        for name, reason in reasons.items()
    }
    assert sorted(gaps) == sorted(sentences.values())
    thrown = {name: UNSUPPORTED + sentence for name, sentence in sentences.items()}
    assert results(jar, "unusual.Illegal") == thrown | {"legal": "runs"}


def test_the_first_definition_in_split_apks_counts(tmp_path: Path) -> None:
    def dex(version: str, *names: str) -> bytes:
        folder = tmp_path / version
        folder.mkdir()
        for name in names:
            body = method("version", 1, f'const-string v0, "{version}"')
            (folder / f"{name}.smali").write_text(
                f".class public L{name};\n.super Ljava/lang/Object;\n{body}"
            )
        return assemble(folder, folder / "classes.dex")

    base = {"classes.dex": dex("first", "A"), "classes2.dex": dex("second", "A", "B")}
    splits = [base, {"res/only.xml": b""}, {"classes.dex": dex("feature", "B", "C")}]
    apks = [write_zip(tmp_path / f"{index}.apk", files) for index, files in enumerate(splits)]
    assert try_translating(apks, tmp_path, "a").returncode == 0
    versions = [results(tmp_path / "app.jar", name)["version"] for name in "ABC"]
    assert versions == ["first", "second", "feature"]


def method(name: str, registers: int, *lines: str) -> str:
    header = f".method public static {name}()Ljava/lang/Object;\n.registers {registers}"
    return "\n".join([header, *lines, "return-object v0", ".end method\n"])


def call(kind: str, registers: str, target: str) -> str:
    return f"invoke-{kind} {{{registers}}}, {target}"


def java_hash(numbers: list[int], start: int) -> int:
    value = start
    for number in numbers:
        value = (31 * value + number) % 2**32
    return value - 2**32 if value >= 2**31 else value


def boxed_hash(of: str) -> list[str]:
    return [
        of,
        "move-result v0",
        call("static", "v0", "Ljava/lang/Integer;->valueOf(I)Ljava/lang/Integer;"),
        "move-result-object v0",
    ]


def test_what_is_too_large_for_a_class_file(tmp_path: Path) -> None:
    numbers = [index * 2654435761 % 2**31 for index in range(30_000)]
    entries = numbers[:6000]
    text = "\u20ac" * 30_000
    array_hash = "Ljava/util/Arrays;->hashCode([{})I"
    long_method = method(
        "longMethod",
        4,
        f"const v0, {len(entries)}",
        "new-array v0, v0, [Ljava/lang/Integer;",
        *(
            f"new-instance v1, Ljava/lang/Integer;\nconst v2, {number}\n"
            + call("direct", "v1, v2", "Ljava/lang/Integer;-><init>(I)V")
            + f"\nconst v3, {index}\naput-object v1, v0, v3"
            for index, number in enumerate(entries)
        ),
        *boxed_hash(call("static", "v0", array_hash.format("Ljava/lang/Object;"))),
    )
    long_table = method(
        "longTable",
        1,
        f"const v0, {len(numbers)}",
        *("new-array v0, v0, [I", "fill-array-data v0, :table", "goto/32 :filled"),
        *(":table", ".array-data 4", *map(str, numbers), ".end array-data", ":filled"),
        *boxed_hash(call("static", "v0", array_hash.format("I"))),
    )
    long_string = method(
        "longString",
        1,
        f'const-string v0, "{text.encode("unicode_escape").decode()}"',
        *boxed_hash(call("virtual", "v0", "Ljava/lang/String;->hashCode()I")),
    )
    all_branches = method(
        "allBranches",
        1,
        'const-string v0, "end"',
        *(f"if-nez v0, :at{index}\nconst/4 v0, 0\n:at{index}" for index in range(14_000)),
    )
    source = tmp_path / "Large.smali"
    header = ".class public Llarge/Large;\n.super Ljava/lang/Object;\n"
    source.write_text(header + long_method + long_table + long_string + all_branches)

    jar, gaps = translated(source, tmp_path)

    reason = "it is larger than the JVM's limit of 64 KB"
    too_large = f"large.Large.allBranches could not be translated: {reason}."
    assert gaps == [too_large]
    assert verifier_complaints(jar, "--any-constructor") == []
    assert results(jar, "large.Large", "-Xcomp") == {
        "longMethod": str(java_hash(entries, 1)),
        "longTable": str(java_hash(numbers, 1)),
        "longString": str(java_hash(list(map(ord, text)), 0)),
        "allBranches": UNSUPPORTED + too_large,
    }
