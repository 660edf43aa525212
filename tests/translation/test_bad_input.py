"""A damaged or hostile APK gets status 2 and one sentence, and never a stack trace or a hang."""

import random
import struct
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pytest

from scripts.samples.steps import Argument

from .builds import PROGRAMS, originals
from .toolchain import (
    assemble,
    dex_compiler,
    output_of,
    read_zip,
    translate,
    translator,
    try_translating,
    write_zip,
)

CHECKSUM_AT = 8
FILE_SIZE_AT = 32
STRING_IDS_AT = 60
TYPE_COUNT_AT = 64
MEGABYTE = 1 << 20
MUTANTS = 400


@pytest.fixture(scope="module")
def dex(tmp_path_factory: pytest.TempPathFactory) -> bytes:
    return assemble(PROGRAMS / "smali", tmp_path_factory.mktemp("dex") / "classes.dex")


def with_word(content: bytes, offset: int, value: int) -> bytes:
    return content[:offset] + struct.pack("<I", value) + content[offset + 4 :]


def resealed(content: bytes) -> bytes:
    """With a right size and checksum, as someone who damaged it on purpose would leave it."""
    sized = with_word(content, FILE_SIZE_AT, len(content))
    return with_word(sized, CHECKSUM_AT, zlib.adler32(sized[CHECKSUM_AT + 4 :]))


def with_endless_string(content: bytes) -> bytes:
    table = struct.unpack_from("<I", content, STRING_IDS_AT)[0]
    start = content.index(b"Lunusual/Unusual;") - 1
    assert struct.pack("<I", start) in content[table:]
    return resealed(content[:start] + b"\xff\xff\xff\xff\x07" + content[start + 5 :])


def refusal(apk: Path) -> str:
    done = try_translating([apk], apk.parent / "out", "unusual")
    assert done.returncode == 2, done.stderr
    (sentence,) = done.stderr.splitlines()
    return sentence


def refusal_of_dex(content: bytes, folder: Path) -> str:
    return refusal(write_zip(folder / "app.apk", {"classes.dex": content}))


def renamed(name: bytes) -> Callable[[bytes], bytes]:
    return lambda content: resealed(content.replace(b"Lunusual/Unusual;", name))


DAMAGE: dict[str, Callable[[bytes], bytes]] = {
    "is not a dex file": lambda content: b"",
    "has dex version 99": lambda content: content[:4] + b"099" + content[7:],
    "it has 1000 bytes, and its header says": lambda content: content[:1000],
    "its checksum is wrong": lambda content: content[:-1] + b"\xff",
    "missing or malformed": lambda content: resealed(content[:1000]),
    "its tables point to data": with_endless_string,
    "more than 65536 entries": lambda content: resealed(with_word(content, TYPE_COUNT_AT, 1 << 30)),
    '"L../../../etc/xy;" is not a legal name': renamed(b"L../../../etc/xy;"),
    '"Lunusual/?Unus;" is not a legal name': lambda content: resealed(
        content.replace(b"\x11Lunusual/Unusual;", b"\x0fLunusual/\xed\xa0\x80Unus;")
    ),
    '"Lunusual/?[2J?xy;" is not a legal name': renamed(b"Lunusual/\x1b[2J\nxy;"),
}


@pytest.mark.parametrize("reason", DAMAGE)
def test_damaged_dex(dex: bytes, reason: str, tmp_path: Path) -> None:
    sentence = refusal_of_dex(DAMAGE[reason](dex), tmp_path)
    assert sentence.startswith("classes.dex in app.apk ")
    assert reason in sentence


def hierarchy(folder: Path, superclasses: dict[str, str]) -> bytes:
    for name, superclass in superclasses.items():
        (folder / f"{name}.smali").write_text(f".class L{name};\n.super L{superclass};\n")
    return assemble(folder, folder / "classes.dex")


def test_classes_that_inherit_in_a_circle(tmp_path: Path) -> None:
    content = hierarchy(tmp_path, {"A": "B", "B": "C", "C": "A"})
    assert refusal_of_dex(content, tmp_path).endswith("the class A inherits from itself.")


def test_a_hierarchy_that_is_too_deep(tmp_path: Path) -> None:
    content = hierarchy(tmp_path, {f"C{level}": f"C{level + 1}" for level in range(300)})
    assert "more than the limit of 200 levels" in refusal_of_dex(content, tmp_path)


def test_values_that_are_nested_too_deeply(tmp_path: Path) -> None:
    depth = 100_000
    items = ",".join(["0x55t"] * (depth + 1))
    source = tmp_path / "A.smali"
    source.write_text(f".class LA;\n.super Ljava/lang/Object;\n.field static a:[B = {{{items}}}\n")
    byte_value, array_of_one = b"\x00\x55", b"\x1c\x01"
    nested = assemble(source, tmp_path / "classes.dex").replace(
        byte_value * depth, array_of_one * depth
    )
    assert refusal_of_dex(resealed(nested), tmp_path).endswith("its values are nested too deeply.")


def test_a_method_that_is_too_costly_to_analyse(tmp_path: Path) -> None:
    branches = "".join(f"if-eqz v0, :at{index}\n:at{index}\n" for index in range(5000))
    (tmp_path / "Wide.smali").write_text(
        ".class LWide;\n.super Ljava/lang/Object;\n.method static wide()V\n.registers 65535\n"
        f"const/4 v0, 0\n{branches}return-void\n.end method\n"
    )
    content = assemble(tmp_path, tmp_path / "classes.dex")
    done = try_translating([write_zip(tmp_path / "a.apk", {"classes.dex": content})], tmp_path, "a")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("Wide.wide could not be translated: it has too many")


def test_no_archive_and_no_code(dex: bytes, tmp_path: Path) -> None:
    apk = write_zip(tmp_path / "app.apk", {"classes2.dex": dex})
    assert refusal(apk) == "app.apk has no classes.dex, so it has no code to run."
    apk.write_bytes(apk.read_bytes()[:-30])
    assert refusal(apk).startswith("app.apk cannot be read as an APK: ")


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("classes2.dex", "dex files unpack to more than the limit of 192 MB"),
        ("data.bin", "resources unpack to more than the limit of 128 MB"),
    ],
)
def test_a_bomb(dex: bytes, name: str, limit: str, tmp_path: Path) -> None:
    apk = write_zip(tmp_path / "app.apk", {"classes.dex": dex, name: bytes(193 * MEGABYTE)})
    assert limit in refusal(apk)
    with zipfile.ZipFile(apk) as archive:
        true_size = struct.pack("<I", archive.getinfo(name).file_size)
    apk.write_bytes(apk.read_bytes().replace(true_size, struct.pack("<I", 100)))
    assert f"{name} does not have the size that the archive states" in refusal(apk)


def test_only_harmless_resources_are_kept(tmp_path: Path) -> None:
    kept = ["META-INF/services/a.B", "okhttp3/publicsuffixes.gz"]
    dropped = [
        "../up",
        "/root",
        "a/../../up",
        "META-INF/MANIFEST.MF",
        "META-INF/CERT.RSA",
        "Raw.class",
    ]
    dropped += ["res/a.xml", "assets/a", "lib/x86/a.so", "resources.arsc", "AndroidManifest.xml"]
    code = {"classes.dex": hierarchy(tmp_path, {"A": "java/lang/Object"})}
    apk = write_zip(tmp_path / "app.apk", code | dict.fromkeys(kept + dropped, b"x"))
    assert sorted(read_zip(translate(apk, tmp_path, "a"))) == ["A.class", *kept]


def test_seeded_mutations(dex: bytes, tmp_path: Path) -> None:
    dex_compiler("D8", "--min-api", "35", "--output", tmp_path, originals()[0])
    seeds = [dex, (tmp_path / "classes.dex").read_bytes()]
    chance = random.Random(1)
    apks = []
    for index in range(MUTANTS):
        content = bytearray(seeds[index % 3 == 0])
        for _ in range(chance.choice([1, 2, 8])):
            byte = chance.choice([0, 0x7F, 0xFF, chance.randrange(256)])
            content[chance.randrange(FILE_SIZE_AT, len(content))] = byte
        apks.append(write_zip(tmp_path / f"{index}.apk", {"classes.dex": resealed(bytes(content))}))

    command: list[Argument] = ["tapswarm.translator.TranslateEach", tmp_path, "programs", *apks]
    outcomes = Counter(output_of(translator(), "-Xmx256m", "-Xlog:disable", *command).splitlines())

    assert outcomes["translated"] + outcomes["refused"] == MUTANTS
    assert min(outcomes.values()) > MUTANTS / 10
