"""Prints the licences of the crates in the binary, which must travel with it."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

NOTICE_NAMES = ("LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE")


def cargo(arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments.split(), "--locked"], text=True)


def notices(folder: Path) -> list[str]:
    """A crate that bundles a C library has that library's in a folder of its own."""
    files = sorted([*folder.glob("*"), *folder.glob("*/*")])
    named = [it for it in files if it.name.upper().startswith(NOTICE_NAMES) and it.is_file()]
    return [it.read_text(errors="replace").strip() for it in named]


def main() -> None:
    tree = cargo("tree --package tapswarm --edges normal,no-proc-macro --prefix none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo("metadata --format-version 1 --filter-platform host-tuple"))
    users = defaultdict(list)
    print("tapswarm contains these crates, whose sources are published under these names.\n")
    for package in metadata["packages"]:
        name = f"{package['name']} v{package['version']}"
        if package["source"] and name in linked:
            print(f"{name}: {package['license']}")
            for text in notices(Path(package["manifest_path"]).parent):
                users[text].append(name)
    for text, names in users.items():
        print(f"\n{'=' * 80}\n{', '.join(names)}\n\n{text}")


if __name__ == "__main__":
    main()
