"""Packs resources and code into an APK, and signs it with a debug key."""

import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from scripts.samples.steps import files_under, run, step
from scripts.samples.toolchain import BUILD, JDK, jars, java

SIGNER = Path(__file__).with_name("SignApk.java")
# Android's debug keys all have this password.
KEY_PASSWORD = "android"
KEY_ALIAS = "androiddebugkey"
# What an app needs of a jar, besides its classes.
PACKED_FROM_JARS = re.compile(r"classes\d*\.dex|META-INF/services/.+|META-INF/[^/]+\.version")
ABIS = ("arm64-v8a", "armeabi-v7a", "x86_64")

Entries = dict[str, bytes]


def jar_entries(archives: Iterable[Path]) -> Entries:
    entries: Entries = {}
    for path in archives:
        with zipfile.ZipFile(path) as archive:
            for name in filter(PACKED_FROM_JARS.fullmatch, archive.namelist()):
                # Only lists of services can come twice, and those add up.
                earlier = entries[name] + b"\n" if name in entries else b""
                entries[name] = earlier + archive.read(name)
    return entries


def dex_entries(folders: Iterable[Path]) -> Entries:
    files = [file for folder in folders for file in files_under(folder, "*.dex")]
    return {
        f"classes{number if number > 1 else ''}.dex": file.read_bytes()
        for number, file in enumerate(files, start=1)
    }


def native_entries(jni_folders: Iterable[Path]) -> Entries:
    return {
        f"lib/{file.relative_to(folder)}": file.read_bytes()
        for folder in jni_folders
        for file in files_under(folder)
    }


def placeholder_entries(libraries: Iterable[str]) -> Entries:
    content = b"This holds the place of a native library, and cannot be loaded.\n"
    return {f"lib/{abi}/lib{name}.so": content for name in libraries for abi in ABIS}


def generate_key(folder: Path) -> None:
    run(
        *(JDK / "bin" / "keytool", "-genkeypair", "-keystore", folder / "debug.p12"),
        *("-storepass", KEY_PASSWORD, "-alias", KEY_ALIAS, "-dname", "CN=Android Debug"),
        *("-keyalg", "RSA", "-keysize", "2048", "-validity", "10000"),
    )


def pack(resources: Path, entries: Entries, apk: Path) -> None:
    key_store = step(BUILD / "key", [], generate_key) / "debug.p12"
    unsigned = apk.with_suffix(".unsigned")
    unsigned.write_bytes(resources.read_bytes())
    with zipfile.ZipFile(unsigned, "a") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    java(jars("android"), SIGNER, key_store, KEY_PASSWORD, KEY_ALIAS, unsigned, apk)
    unsigned.unlink()
