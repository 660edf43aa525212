"""Reads the Dockerfile, and lays out what its CPU image would hold from this machine's files."""

import json
import re

from rig.paths import ONNXRUNTIME, ROOT, TOOLS

from .tools import TAPSWARM


def stages():
    """Each stage's instructions, as (keyword, rest)."""
    found, current = {}, []
    for line in (ROOT / "Dockerfile").read_text().replace("\\\n", " ").splitlines():
        if line and not line.startswith("#"):
            keyword, rest = line.split(maxsplit=1)
            if keyword == "FROM":
                current = found[rest.split()[-1]] = []
            current.append((keyword, rest))
    return found


def instructions(stage, keyword):
    return [rest for word, rest in stages()[stage] if word == keyword]


def environment(stage):
    return dict(line.split("=", 1) for line in instructions(stage, "ENV"))


def entrypoint():
    return json.loads(instructions("cpu", "ENTRYPOINT")[-1])


def lay_out(folder):
    """Returns where each of the images' folders is on this machine."""
    parts = " ".join(instructions("cpu-parts", "RUN"))
    files = {"libonnxruntime.so": ONNXRUNTIME, "u2.jar": ROOT / ".tools/u2.jar"}
    stand_ins = {
        "/parts": {name: file for name, file in files.items() if f"/parts/{name}" in parts},
        "/usr/local/bin/tapswarm": {"tapswarm": TAPSWARM},
    }
    places = {"/opt/kafka/libs": ROOT / ".tools/kafka", "/usr/bin/curl": TOOLS / "curl"}
    for copy in instructions("cpu", "COPY"):
        source, target = re.sub(r"--from=\S+", "", copy).split()
        if source in stand_ins:
            place = places[target.rstrip("/")] = folder / target.strip("/")
            place.mkdir(parents=True)
            for name, file in stand_ins[source].items():
                (place / name).symlink_to(file)
        elif (ROOT / source).is_dir():
            places[target] = ROOT / source
    return places
