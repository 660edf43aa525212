"""What can be checked of the Dockerfile and the Compose file without a container engine."""

import json
import os
import re
import shutil
import tomllib
from functools import partial

import pytest

from tests.rig.paths import ROOT
from tests.rig.process import free_port, wait_until

from . import image
from .chart import containers, templates
from .sandbox import Container
from .servers import network_phone
from .tools import DEPLOY_TOOLS, TAPSWARM, run

DOT_ENV = {
    "RACK_NAME": "rack-1",
    "HOST_TOKEN": "the-token-of-the-host",
    "OPERATOR_TOKEN": "the-token-of-the-operator",
    "REDIS_PASSWORD": "of-redis",
}


def sources(stage):
    copies = (it.split() for it in image.instructions(stage, "COPY") if "--from" not in it)
    return {source for *listed, _ in copies for source in listed}


def test_the_build_context_is_exactly_what_is_copied():
    copied = set().union(*map(sources, image.stages()))
    lines = [it for it in (ROOT / ".dockerignore").read_text().splitlines() if it[0] != "#"]
    assert lines == ["*", *(f"!{it}" for it in sorted(copied))]
    assert all((ROOT / it).exists() for it in copied)


def test_the_build_stage_has_the_workspace_and_every_file_that_the_binary_embeds(tmp_path):
    for source in sources("build"):
        (shutil.copytree if (ROOT / source).is_dir() else shutil.copy)(
            ROOT / source, tmp_path / source
        )
    cargo = run(
        "cargo",
        "metadata",
        "--no-deps",
        "--offline",
        "--format-version=1",
        f"--manifest-path={tmp_path}/Cargo.toml",
        env=dict(os.environ),
    )
    assert "tapswarm" in {it["name"] for it in json.loads(cargo)["packages"]}
    embedded = [
        file.parent / path
        for file in tmp_path.rglob("*.rs")
        if "test" not in str(file.relative_to(tmp_path))
        for path in re.findall(
            r'include_(?:str|bytes)!\(\s*"(.*?)"',
            file.read_text().split("#[cfg(test)]\nmod tests {")[0],
        )
    ]
    assert embedded and [it for it in embedded if not it.exists()] == []
    assert (tmp_path / "proto/tapswarm/v1").is_dir()


def test_the_images_have_the_versions_and_libraries_that_are_tested():
    text = (ROOT / "Dockerfile").read_text()
    rust = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["rust-version"]
    assert f"FROM rust:{rust}-" in text
    runtime = re.search(r"ARG ONNXRUNTIME=(\S+)", text)[1]
    assert f"onnxruntime=={runtime}\n" in (ROOT / "scripts/requirements.txt").read_text()
    (wheel,) = ROOT.glob(".tools/venv/lib/python*/site-packages")
    for path in re.findall(r'/wheel/([^\s"]+)', " ".join(image.instructions("cpu-parts", "RUN"))):
        assert (wheel / path.replace("$ONNXRUNTIME", runtime)).is_file()
    # The base images bring the C library and libgcc, and the Dockerfile installs libssl.
    needed = re.findall(r"NEEDED.*\[(?:lib)?([a-z_]+)", run("readelf", "--dynamic", TAPSWARM))
    assert {"ssl"} <= set(needed) <= {"ssl", "crypto", "gcc_s", "m", "c", "ld"}


@pytest.mark.parametrize("stage", ["cpu", "cuda", "jvm"])
def test_an_images_variables_and_user_are_what_the_binary_and_the_chart_expect(stage, production):
    commands = ("inference", "agent fetch", "jvm fetch")
    known = "".join(run(TAPSWARM, *command.split(), "--help") for command in commands)
    assert all(re.search(rf"\b{name}\b", known) for name in image.environment(stage))
    assert run(TAPSWARM, *json.loads(image.instructions(stage, "CMD")[-1]), "--help")
    for template in templates(production).values():
        user = "{runAsUser}:{runAsGroup}".format(**template["spec"]["securityContext"])
        assert image.instructions(stage, "USER") == [user]
    (pool,) = templates([it for it in production if "lab-a" in it["metadata"]["name"]]).values()
    sidecar = containers(pool)[1]["command"]
    assert {sidecar[0], sidecar[2]} <= set(image.instructions("cpu", "RUN")[0].split())


def compose(*flags, env=DOT_ENV, status=0):
    command = [
        DEPLOY_TOOLS / "docker-compose",
        f"--file={ROOT}/compose.yaml",
        "--env-file=/dev/null",
    ]
    return run(*command, *flags, "config", "--format=json", env=env, status=status)


def test_compose_joins_a_fleet_by_default_and_names_what_is_missing():
    assert json.loads(compose())["services"].keys() == {"adb", "host"}
    assert "HOST_TOKEN" in compose(env=DOT_ENV | {"HOST_TOKEN": ""}, status=1)


def test_the_compose_files_commands_run_a_campaign_on_a_phone_behind_adb(folder, stack):
    project = json.loads(compose("--profile=standalone"))
    serial, apk = network_phone(folder, stack)
    ports = {number: free_port() for number in ("5037", "6379", "7420")}
    shared = {"0.0.0.0": "127.0.0.1", **ports, **image.lay_out(folder / "image")}
    for name, number in zip(("adb", "redis", "coordinator"), ports, strict=True):
        shared[f"{name}:{number}"] = f"127.0.0.1:{ports[number]}"

    for name in ("redis", "adb", "coordinator", "host"):
        service, moves = project["services"][name], shared | {"9464": free_port()}
        mounts = [it["target"] for it in service["volumes"] + service.get("configs", [])]
        for number, target in enumerate(mounts + service.get("tmpfs", [])):
            moves[target] = folder / name / f"mount-{number}"
            if not target.endswith(".toml"):
                moves[target].mkdir(parents=True)
        start = service.get("entrypoint") or (image.entrypoint() if name != "redis" else [])
        # adb's -a would listen beyond loopback.
        command = [word for word in start + service["command"] if word != "-a"]
        env = (
            image.environment("cpu") | service.get("environment", {}) | {"TAPSWARM_SERIALS": serial}
        )
        container = Container(folder / name, command, env, moves)
        for config in service.get("configs", []):
            container.write(config["target"], project["configs"][config["source"]]["content"])
        container.start(stack)
        if check := service.get("healthcheck"):
            wait_until(f"{name} is healthy", partial(container.succeeds, check["test"][1:]))

    flags = [f"--coordinator={shared['coordinator:7420']}", f"--apk={apk}", f"--out={folder}/out"]
    flags += ["--steps=8", "--screenshots=0", "--throttle=50ms", "--seed=1", "--wait", "--json"]
    printed = run(TAPSWARM, "submit", *flags, env={"TAPSWARM_TOKEN": DOT_ENV["OPERATOR_TOKEN"]})
    assert json.loads(printed)["steps"] == 8
    assert list(folder.glob("*/root/*")) == []
