"""Makes an Android App Bundle of an APK, with Google's bundletool."""

import shlex
import zipfile
from pathlib import Path

from scripts.samples.steps import TOOLS, run
from scripts.samples.toolchain import JDK, JVM_FLAGS, aapt2, class_path, jars, java

MAIN = "com.android.tools.build.bundletool.BundleToolMain"


def place_in_module(name: str) -> str:
    if name == "AndroidManifest.xml":
        return f"manifest/{name}"
    if name.endswith(".dex"):
        return f"dex/{name}"
    is_own = name == "resources.pb" or name.split("/")[0] in ("res", "lib", "assets")
    return name if is_own else f"root/{name}"


def convert(apk: Path, folder: Path) -> None:
    """Writes `app.aab`."""
    converted, module = folder / "proto.apk", folder / "base.zip"
    run(aapt2(), "convert", "--output-format", "proto", "-o", converted, apk)
    with zipfile.ZipFile(converted) as source, zipfile.ZipFile(module, "w") as target:
        for name in source.namelist():
            if not name.startswith("META-INF/"):
                target.writestr(place_in_module(name), source.read(name))
    output = f"--output={folder / 'app.aab'}"
    java(jars("bundletool"), MAIN, "build-bundle", f"--modules={module}", output)


def write_launcher() -> None:
    """Maven's bundletool has no aapt2 inside it, unlike the one that users download."""
    words = [str(JDK / "bin" / "java"), *JVM_FLAGS, "-cp", class_path(jars("bundletool")), MAIN]
    launcher = TOOLS / "bin" / "bundletool"
    launcher.parent.mkdir(exist_ok=True)
    last = shlex.quote(f"--aapt2={aapt2()}")
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@" {last}\n')
    launcher.chmod(0o755)
