#!/usr/bin/env bash
# Gathers what the tests need in .tools/. Safe to run again: it only adds what is missing.
# With the argument `redis`, `fuzz`, `python`, `formatters` or `jvm`, it gathers that alone.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools
mkdir -p "$tools/bin"

apt_get() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" "$@"
}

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
        apt_get update
        apt_get install -y --no-install-recommends "${missing[@]}" >/dev/null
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

node_packages() {
    cmp -s scripts/node/package-lock.json "$tools/node/installed.json" && return
    rm -rf "$tools/node" && mkdir "$tools/node"
    cp scripts/node/package*.json "$tools/node"
    npm ci --silent --ignore-scripts --no-audit --no-fund --prefix "$tools/node"
    cp scripts/node/package-lock.json "$tools/node/installed.json"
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

# The packages that the file $2 lists, from conda-forge, in .tools/$1.
conda_environment() {
    local prefix=$tools/$1 conda
    cmp -s "$2" "$prefix/installed.txt" && return
    if ! conda=$(command -v micromamba || command -v conda); then
        echo "this needs the packages in $2: install micromamba or conda, and run make again" >&2
        exit 1
    fi
    rm -rf "$prefix"
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
        --file "$2" >/dev/null
    cp "$2" "$prefix/installed.txt"
}

# Only unpacks the packages in .tools/$1, since installing them would start a server.
unpack_debian() {
    local folder=$tools/$1 package
    shift
    rm -rf "$folder" && mkdir "$folder"
    (cd "$folder" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@")
    for package in "$folder"/*.deb; do
        dpkg-deb --extract "$package" "$folder" && rm "$package"
    done
}

nginx_program() {
    [[ -x $tools/bin/nginx ]] && return
    if command -v nginx >/dev/null || ! command -v apt-get >/dev/null; then
        system_programs nginx=nginx
        return
    fi
    apt_get update
    unpack_debian nginx nginx
    ln -sf ../nginx/usr/sbin/nginx "$tools/bin/"
}

# conda-forge's package lacks promtool.
prometheus_programs() {
    [[ -x $tools/bin/promtool && -x $tools/bin/prometheus ]] && return
    if command -v promtool >/dev/null || ! command -v apt-get >/dev/null; then
        system_programs prometheus=prometheus promtool=promtool
        return
    fi
    local package=prometheus
    apt_get update
    # Later releases of Debian split it in two.
    ! apt-cache show promtool 2>/dev/null | grep -q . || package+=" promtool"
    unpack_debian prometheus $package
    ln -sf ../prometheus/usr/bin/prometheus ../prometheus/usr/bin/promtool "$tools/bin/"
}

is_recent_jdk() {
    local version
    [[ -x $1/bin/javac && -f $1/release ]] || return 1
    version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release")
    ((${version:-0} >= 21))
}

# Links .tools/jdk to a JDK of version 21 or later: that of JAVA_HOME, of the PATH or of the system.
jdk() {
    local home on_path
    on_path=$(realpath -q "$(command -v javac)" || true)
    for home in "${JAVA_HOME-}" "$tools/jdk" "${on_path%/bin/javac}" /usr/lib/jvm/*; do
        if [[ $home ]] && is_recent_jdk "$home"; then
            ln -sfn "$(realpath "$home")" "$tools/jdk"
            return
        fi
    done
    # Debian 12 has no package that is recent enough.
    if command -v apt-get >/dev/null && apt_get update &&
        apt-cache show openjdk-21-jdk-headless 2>/dev/null | grep -q .; then
        apt_get install -y --no-install-recommends openjdk-21-jdk-headless >/dev/null
        ln -sfn "/usr/lib/jvm/java-21-openjdk-$(dpkg --print-architecture)" "$tools/jdk"
    else
        conda_environment openjdk scripts/openjdk.conda.txt
        ln -sfn openjdk/lib/jvm "$tools/jdk"
    fi
}

java_tools() {
    jdk
    system_programs mvn=maven python3=python3
}

case ${1-all} in
fuzz) cargo install --quiet --locked --debug --root "$tools" cargo-fuzz@0.13.2 ;;
redis) system_programs redis-server=redis-server ;;
python) python_packages ;;
jvm) java_tools ;;
formatters)
    java_tools
    python3 -m scripts.jars scripts/pins/formatters.txt "$tools/jars/formatters"
    ;;
all)
    system_programs adb=adb aapt=aapt chromium=chromium java=default-jre-headless mvn=maven \
        curl=curl openssl=openssl redis-cli=redis-tools redis-server=redis-server tini=tini \
        chromedriver=chromium-driver firefox-esr=firefox-esr npm=npm
    java_tools
    python_packages
    node_packages
    kafka_broker
    jacoco
    # PyPI's PyTorch would bring gigabytes of CUDA with it.
    conda_environment training training/conda.txt
    conda_environment deploy tests/deploy/conda.txt
    conda_environment deny scripts/deny.conda.txt
    prometheus_programs
    nginx_program
    ;;
*)
    echo "scripts/tools.sh takes redis, fuzz, python, formatters, jvm or no argument, and got $1" >&2
    exit 2
    ;;
esac
