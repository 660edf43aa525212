#!/usr/bin/env bash
# Gathers what the tests need in .tools/. Safe to run again: it only adds what is missing.
# With the argument `redis`, it gathers that alone.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools
mkdir -p "$tools/bin"

# Programs with many shared libraries come from the system: program=Debian package.
system_programs() {
    local pair missing=()
    for pair in "$@"; do
        command -v "${pair%=*}" >/dev/null || missing+=("${pair#*=}")
    done
    if ((${#missing[@]})); then
        if ! command -v apt-get >/dev/null; then
            echo "install these and run make again: ${missing[*]}" >&2
            exit 1
        fi
        local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
        ((EUID == 0)) || apt=(sudo "${apt[@]}")
        "${apt[@]}" update
        "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
    fi
    for pair in "$@"; do
        ln -sf "$(command -v "${pair%=*}")" "$tools/bin/${pair%=*}"
    done
}

python_packages() {
    local venv=$tools/venv
    cmp -s scripts/requirements.txt "$venv/installed.txt" && return
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check -r scripts/requirements.txt
    # A link to a virtual environment's python would lose the environment.
    printf '#!/bin/sh\nexec "$(dirname "$0")/../venv/bin/python" "$@"\n' >"$tools/bin/python"
    chmod +x "$tools/bin/python"
    ln -sf ../venv/bin/ruff ../venv/bin/mypy "$tools/bin/"
    cp "$venv"/lib/python*/site-packages/uiautomator2/assets/u2.jar "$tools/"
    mkdir -p "$tools/lib"
    cp "$venv"/lib/python*/site-packages/onnxruntime/capi/libonnxruntime.so.* "$tools/lib/libonnxruntime.so"
    cp scripts/requirements.txt "$venv/installed.txt"
}

kafka_broker() {
    cmp -s scripts/kafka.pom.xml "$tools/kafka/installed.xml" && return
    rm -rf "$tools/kafka"
    mvn --quiet --batch-mode --file scripts/kafka.pom.xml \
        org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
        -DincludeScope=runtime -DoutputDirectory="$tools/kafka"
    cp scripts/kafka.pom.xml "$tools/kafka/installed.xml"
}

jacoco() {
    local artifact
    [[ -f $tools/jacoco/org.jacoco.cli-nodeps.jar ]] && return
    for artifact in agent:0.8.12:jar:runtime cli:0.8.12:jar:nodeps; do
        mvn --quiet --batch-mode org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
            -Dartifact="org.jacoco:org.jacoco.$artifact" -Dmdep.stripVersion -DoutputDirectory="$tools/jacoco"
    done
}

# From conda-forge, since PyPI's PyTorch brings gigabytes of CUDA with it.
training_environment() {
    local prefix=$tools/training conda
    cmp -s training/conda.txt "$prefix/installed.txt" && return
    if ! conda=$(command -v micromamba || command -v conda); then
        echo "the tests of training need PyTorch: install micromamba or conda, and run make again" >&2
        exit 1
    fi
    rm -rf "$prefix"
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
        --file training/conda.txt >/dev/null
    cp training/conda.txt "$prefix/installed.txt"
}

system_programs redis-server=redis-server
[[ ${1-} == redis ]] && exit
system_programs adb=adb aapt=aapt chromium=chromium java=default-jre-headless mvn=maven
python_packages
kafka_broker
jacoco
training_environment
