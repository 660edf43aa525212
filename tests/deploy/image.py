"""Reads the Dockerfile, and lays out what its images would hold from this machine's files."""

import json
import os
import re

from tests.rig.paths import ONNXRUNTIME, ROOT, TOOLS

from .tools import TAPSWARM, run

JVM_RUNTIME = ROOT / ".tools/jvm"
# What the JVM image's base sets.
JAVA = {"JAVA_HOME": str(ROOT / ".tools/jdk")}
# Our own sample stands in for the app that the image downloads.
SAMPLE_APK = ROOT / ".tools/samples/views.apk"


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


def entrypoint(stage="cpu"):
    return json.loads(instructions(stage, "ENTRYPOINT")[-1])


def stage_of(name):
    """The stage that makes the image of this name; None for another's image."""
    if "tapswarm:" not in name:
        return None
    return next((stage for stage in ("cuda", "jvm") if name.endswith(f"-{stage}")), "cpu")


def fetch_jvm_runtime():
    """As the `jvm-parts` stage does. It takes no time once the runtime is there."""
    (command,) = instructions("jvm-parts", "RUN")
    variable, arguments = re.match(r"(\w+)=/runtime tapswarm (.*?) &&", command).groups()
    run(TAPSWARM, *arguments.split(), env=os.environ | {variable: str(JVM_RUNTIME)}, seconds=900)


def lay_out(folder):
    """Returns where each of the images' folders is on this machine."""
    parts = " ".join(instructions("cpu-parts", "RUN"))
    files = {"libonnxruntime.so": ONNXRUNTIME, "u2.jar": ROOT / ".tools/u2.jar"}
    apks = re.findall(r" /apks/(\S+\.apk) ", " ".join(instructions("apks", "RUN")))
    stand_ins = {
        "/parts": {name: file for name, file in files.items() if f"/parts/{name}" in parts},
        "/apks": {name: SAMPLE_APK for name in apks},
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
    (runtime,) = (it.split()[-1] for it in instructions("jvm", "COPY") if " /runtime " in it)
    return places | {runtime: JVM_RUNTIME}
