"""Fetches a list of pinned jars through Maven, and checks their sums.

    python3 -m scripts.jars LIST FOLDER    fills FOLDER, unless it already holds this list
    python3 -m scripts.jars --pin LIST     writes the sum of each line that starts with `-`

A line of a list is `SHA256 SUBFOLDER group:artifact:version[:type[:classifier]]`, and its file is
saved as `SUBFOLDER/artifact-version[-classifier].jar`. Nothing is resolved transitively. Of an
`aar`, the classes are saved under that name, and the archive itself beside them.
"""

import argparse
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
DEADLINE_SECONDS = 1800
UNPINNED = "-"
LINE = re.compile(r"([0-9a-f]{64}|-)\s+([a-z][a-z0-9-]*)\s+([\w.-]+(?::[\w.-]+){2,4})")
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>tapswarm</groupId>
  <artifactId>pinned-jars</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <profiles><profile>
    <id>google</id>
    <repositories>
      <repository><id>google</id><url>https://dl.google.com/dl/android/maven2</url></repository>
    </repositories>
  </profile></profiles>
  <build><plugins><plugin>
    <artifactId>maven-dependency-plugin</artifactId>
    <version>3.8.1</version>
    <configuration><artifactItems>{items}</artifactItems></configuration>
  </plugin></plugins></build>
</project>
"""


class FetchError(Exception):
    pass


@dataclass(frozen=True)
class Pin:
    sha256: str
    subfolder: str
    group: str
    artifact: str
    version: str
    type: str = "jar"
    classifier: str = ""

    @property
    def path(self) -> Path:
        parts = filter(None, [self.artifact, self.version, self.classifier])
        return Path(self.subfolder, f"{'-'.join(parts)}.{self.type}")

    def artifact_item(self, folder: Path) -> str:
        fields = {
            "groupId": self.group,
            "artifactId": self.artifact,
            "version": self.version,
            "type": self.type,
            "classifier": self.classifier,
            "outputDirectory": str(folder / self.subfolder),
            "destFileName": self.path.name,
        }
        tags = "".join(f"<{tag}>{value}</{tag}>" for tag, value in fields.items() if value)
        return f"<artifactItem>{tags}</artifactItem>"


def read_pins(jar_list: Path) -> dict[int, Pin]:
    """The pins, by the index of their line."""
    pins: dict[int, Pin] = {}
    for index, line in enumerate(jar_list.read_text().splitlines()):
        content = line.partition("#")[0].strip()
        if not content:
            continue
        fields = LINE.fullmatch(content)
        if not fields:
            raise FetchError(
                f"{jar_list}:{index + 1} is not `SHA256 SUBFOLDER group:artifact:version`"
            )
        pin = Pin(fields[1], fields[2], *fields[3].split(":"))
        if any(other.path == pin.path for other in pins.values()):
            raise FetchError(f"{jar_list}:{index + 1} is the second line to give {pin.path}")
        pins[index] = pin
    return pins


def download(pins: list[Pin], project: Path) -> Path:
    """Makes a Maven project in an empty folder, and returns the folder of its downloads."""
    maven = shutil.which("mvn")
    if not maven:
        raise FetchError("Maven is missing: install it, so that `mvn` is on the PATH")
    downloads = Path("downloads")
    items = "".join(pin.artifact_item(downloads) for pin in pins)
    (project / "pom.xml").write_text(POM.format(items=items))
    # Google's repository, which alone has R8 and AndroidX, is asked if Maven's own falls short.
    for profiles in ([], ["--activate-profiles=google"]):
        command = [maven, "--quiet", "--batch-mode", *profiles, COPY_GOAL]
        try:
            done = subprocess.run(
                command, cwd=project, capture_output=True, text=True, timeout=DEADLINE_SECONDS
            )
        except subprocess.TimeoutExpired as error:
            raise FetchError(f"Maven did not fetch the jars in {DEADLINE_SECONDS} s") from error
        if done.returncode == 0:
            return project / downloads
    raise FetchError(f"Maven could not fetch the jars:\n{done.stdout}{done.stderr}")


def sha256_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def extract_classes(aar: Path) -> None:
    with zipfile.ZipFile(aar) as archive:
        if "classes.jar" in archive.namelist():
            aar.with_suffix(".jar").write_bytes(archive.read("classes.jar"))


def fetch(jar_list: Path, folder: Path) -> None:
    pins = list(read_pins(jar_list).values())
    receipt = folder / "installed.txt"
    contents = "".join(f"{pin.sha256}  {pin.path}\n" for pin in pins)
    if receipt.is_file() and receipt.read_text() == contents:
        return
    if folder.is_dir() and any(folder.iterdir()) and not receipt.is_file():
        raise FetchError(f"{folder} holds other files, and a fetch replaces its whole folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as project:
        downloads = download(pins, Path(project))
        for pin in pins:
            actual = sha256_of(downloads / pin.path)
            if actual != pin.sha256:
                raise FetchError(
                    f"{pin.path.name} has the SHA-256 {actual}, but {jar_list} gives {pin.sha256}"
                )
            if pin.type == "aar":
                extract_classes(downloads / pin.path)
        (downloads / receipt.name).write_text(contents)
        shutil.rmtree(folder, ignore_errors=True)
        downloads.rename(folder)


def write_sums(jar_list: Path) -> None:
    unpinned = {index: pin for index, pin in read_pins(jar_list).items() if pin.sha256 == UNPINNED}
    if not unpinned:
        return
    lines = jar_list.read_text().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as project:
        downloads = download(list(unpinned.values()), Path(project))
        for index, pin in unpinned.items():
            lines[index] = lines[index].replace(UNPINNED, sha256_of(downloads / pin.path), 1)
    jar_list.write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("list", type=Path)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("folder", type=Path, nargs="?")
    action.add_argument("--pin", action="store_true")
    arguments = parser.parse_args()
    try:
        if arguments.pin:
            write_sums(arguments.list)
        else:
            fetch(arguments.list, arguments.folder)
    except (FetchError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
