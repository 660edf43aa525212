"""An app's libraries, unpacked from their archives."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from scripts.samples.steps import files_under, step
from scripts.samples.toolchain import BUILD, PINS, jars, pinned


@dataclass(frozen=True)
class Libraries:
    # A step that reads any of the rest takes this as its input.
    pins: list[Path] = field(default_factory=list)
    jars: list[Path] = field(default_factory=list)
    # A folder for each `aar`.
    unpacked: list[Path] = field(default_factory=list)

    def parts(self, name: str) -> list[Path]:
        return [folder / name for folder in self.unpacked if files_under(folder / name)]

    def packages_with_resources(self) -> list[str]:
        manifests = [
            symbols.with_name("AndroidManifest.xml")
            for symbols in self.parts("R.txt")
            if symbols.stat().st_size > 0
        ]
        return [ElementTree.parse(manifest).getroot().attrib["package"] for manifest in manifests]


def load(name: str | None) -> Libraries:
    if name is None:
        return Libraries()

    def unpack(folder: Path) -> None:
        for aar in files_under(pinned(name), "*.aar"):
            with zipfile.ZipFile(aar) as archive:
                archive.extractall(folder / aar.stem)

    pins = [PINS / f"{name}.txt"]
    folder = step(BUILD / f"{name}-libraries", pins, unpack)
    bundled = sorted(folder.glob("*/libs/*.jar"))
    return Libraries(pins, jars(name) + bundled, sorted(folder.iterdir()))
