"""Compiles and links an app's manifest and resources with aapt2."""

from pathlib import Path

from scripts.samples.libraries import Libraries
from scripts.samples.steps import Argument, run
from scripts.samples.toolchain import MIN_API, TARGET_API, aapt2, android_jar


def link(source: Path, libraries: Libraries, out: Path) -> None:
    """Writes `resources.apk`, the `R` classes in `java/`, and R8's rules in `keep.pro`."""
    overlays: list[Argument] = []
    for index, folder in enumerate([*libraries.parts("res"), *source.glob("res")]):
        compiled = out / f"{index}.zip"
        run(aapt2(), "compile", "--dir", folder, "-o", compiled)
        overlays += ["-R", compiled]
    for package in libraries.packages_with_resources():
        overlays += ["--extra-packages", package]
    run(
        *(aapt2(), "link", "-I", android_jar(), "--manifest", source / "AndroidManifest.xml"),
        *("--min-sdk-version", MIN_API, "--target-sdk-version", TARGET_API),
        *("--java", out / "java", "--proguard", out / "keep.pro", "-o", out / "resources.apk"),
        *("--auto-add-overlay", *overlays),
    )
