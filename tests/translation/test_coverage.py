"""code.json gives the counts that JaCoCo gives, for the app's own code."""

import json
from pathlib import Path
from typing import Any

import pytest

from .builds import DEBUG, MAIN, SHRUNK, Build
from .toolchain import UNVERIFIED, assemble, output_of, read_zip, translate, write_zip

Counts = dict[str, dict[str, list[int]]]


def count_by_code_map(code: dict[str, Any], hits: dict[str, list[int]]) -> Counts:
    """For each package and unit, how many are covered and how many there are."""
    probes = [each["probes"][hit] for each in code["classes"] for hit in hits.get(each["id"], [])]
    counts: Counts = {package["name"]: {} for package in code["packages"]}
    for unit in ("methods", "lines"):
        covered = {number for probe in probes for number in probe[unit]}
        first = 0
        for package in code["packages"]:
            own = range(first, first + package[unit])
            counts[package["name"]][unit] = [len(covered.intersection(own)), len(own)]
            first = own.stop
    return counts


def assert_counts_agree(translation: Path, exec_file: Path, percent: int) -> Counts:
    arguments = (translation / "classes.jar", exec_file, str(percent))
    jacoco = json.loads(output_of([], "tools.CountWithJacoco", *arguments))
    counts = count_by_code_map(json.loads((translation / "code.json").read_text()), jacoco["hits"])
    assert counts == jacoco["packages"]
    return counts


def run_with_probes(build: Build, scratch: Path) -> Path:
    output_of([build.app_jar()], *UNVERIFIED, f"-Dexec={scratch / 'run.exec'}", MAIN)
    return scratch / "run.exec"


@pytest.mark.parametrize("percent", [100, 30, 5])
def test_counts_equal_jacocos(percent: int, tmp_path: Path) -> None:
    counts = assert_counts_agree(DEBUG.app_jar().parent, run_with_probes(DEBUG, tmp_path), percent)
    assert set(counts) == {"programs", "programs.kotlin", "programs.other"}
    for covered, total in counts["programs.kotlin"].values():
        assert 0 < covered < total


def test_a_shrunk_build_has_methods_and_no_lines(tmp_path: Path) -> None:
    counts = assert_counts_agree(SHRUNK.app_jar().parent, run_with_probes(SHRUNK, tmp_path), 100)
    assert counts["programs"]["methods"][0] > 0
    assert counts["programs"]["lines"] == [0, 0]


CLASSES = [
    "com/example/notes/Editor",
    "com/example/notes/Editor$1",
    "com/example/shared/Dates",
    "com/example/notes/R",
    "com/example/notes/R$id",
    "com/example/notes/BuildConfig",
    "com/example/notes/NoteDao_Impl",
    "com/example/notes/databinding/EditorBinding",
    "com/examples/Unrelated",
    "com/google/gson/Gson",
    "com/google/samples/Garden",
    "io/github/one/Game",
    "io/github/two/Widget",
    "uk/co/shop/Cart",
    "uk/co/bank/Sdk",
    "androidx/core/Compat",
]
NOTES = CLASSES[:3]


@pytest.fixture(scope="module")
def many_vendors(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("vendors")
    for index, name in enumerate(CLASSES):
        # The member is one that a build for test coverage has, and that JaCoCo would refuse.
        (folder / f"{index}.smali").write_text(
            f".class L{name};\n.super Ljava/lang/Object;\n.field static $jacocoData:[Z\n"
        )
    return write_zip(folder / "app.apk", {"classes.dex": assemble(folder, folder / "classes.dex")})


@pytest.mark.parametrize(
    ("package", "activities", "own"),
    [
        ("com.example.notes.debug", ["com.example.notes.Editor", "uk.co.bank.Sdk"], NOTES),
        ("org.renamed.app", ["androidx.core.Compat", "com.example.notes.Editor"], NOTES),
        ("io.github.one.game", [], ["io/github/one/Game"]),
        ("uk.co.shop", [], ["uk/co/shop/Cart"]),
        ("com.google.samples.garden", [], ["com/google/samples/Garden"]),
    ],
)
def test_own_code(
    many_vendors: Path, package: str, activities: list[str], own: list[str], tmp_path: Path
) -> None:
    translate(
        many_vendors,
        tmp_path,
        package,
        *(word for name in activities for word in ("--activity", name)),
    )
    assert set(read_zip(tmp_path / "classes.jar")) == {f"{name}.class" for name in own}
