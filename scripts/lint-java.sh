#!/usr/bin/env bash
# Compiles the JVM phone's programs with javac's warnings as errors. The samples' build does the same.
set -euo pipefail
cd "$(dirname "$0")/.."
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT

# The first two judge other people's jars. Nothing here is serialised, and the runner must serve
# Android's deprecated APIs.
unwanted=-classfile,-path,-serial,-deprecation
for part in translator runner; do
    jars=.tools/jars/$part
    python3 -m scripts.jars "jvm/$part/jars.txt" "$jars"
    mapfile -t sources < <(find "jvm/$part/src" -name '*.java')
    .tools/jdk/bin/javac --release 21 -proc:none -encoding UTF-8 "-Xlint:all,$unwanted" -Werror \
        -cp "$jars/lib/*:$jars/platform/*" -d "$classes/$part" "${sources[@]}"
done
