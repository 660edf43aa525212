#!/usr/bin/env bash
# Formats Java with google-java-format and Kotlin with ktlint, which also lints it.
# Usage: scripts/format.sh [--check] [FILE or FOLDER]...    With no path, it takes the whole project.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
formatters=$root/.tools/jars/formatters
java=("$root/.tools/jdk/bin/java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1)
"$root/scripts/tools.sh" formatters

java_flags=(--replace) kotlin_flags=(--format)
if [[ ${1-} == --check ]]; then
    java_flags=(--dry-run --set-exit-if-changed) kotlin_flags=()
    shift
fi
(($#)) || set -- "$root"/{jvm,samples,scripts,tests}
mapfile -t java_files < <(find "$@" -name '*.java')
mapfile -t kotlin_files < <(find "$@" -name '*.kt')

status=0
if ((${#java_files[@]})); then
    "${java[@]}" -jar "$formatters"/java/*.jar "${java_flags[@]}" "${java_files[@]}" || status=1
fi
if ((${#kotlin_files[@]})); then
    # Without the property, Java 24 and later warn about the Kotlin parser in ktlint.
    "${java[@]}" -Dsun.misc.unsafe.memory.access=allow -jar "$formatters"/kotlin/*.jar \
        "${kotlin_flags[@]}" "${kotlin_files[@]}" || status=1
fi
((status == 0)) || echo "the files above need mending: \`make format\` does most of it" >&2
exit $status
