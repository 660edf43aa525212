#!/usr/bin/env bash
# Usage: fuzz.sh SECONDS [TARGET]...
# Runs the targets, or all of them, in turn. A failing input is left in fuzz/artifacts/.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=$PWD/.tools/bin:$PATH
seconds=$1
shift

for target in ${*:-$(cargo fuzz list)}; do
    # Only the first folder is written to.
    seeds=("fuzz/corpus/$target" "fuzz/seeds/$target")
    real=
    case $target in
        adb_client) parser=(crates/device/src/adb) ;;
        adbd) parser=(crates/simulator/src/{adbd,agent,commands,shell}) ;;
        apk_and_commands) parser=(crates/device/src/{apk,output}) real=dumpsys seeds+=(crates/device/fixtures) ;;
        fastbot) parser=(crates/fastbot/src) real=fastbot-config ;;
        getevent) parser=(crates/touch/src) real=getevent ;;
        logcat) parser=(crates/logcat/src) real=logcat ;;
        ui_dump) parser=(crates/core/src/{screen,abstraction.rs}) real=hierarchy ;;
        xpath) parser=(crates/steering/src/xpath) ;;
        *) echo "$target is not one of:" $(cargo fuzz list) >&2 && exit 2 ;;
    esac
    [[ $real && ${TAPSWARM_CORPUS-} ]] && seeds+=("$TAPSWARM_CORPUS/device-output/$real")
    mkdir -p "${seeds[0]}"
    # The dictionary is the parser's own short string literals.
    dictionary=fuzz/corpus/$target.dict
    grep -rhoE '"([^"\]|\\.)*"' "${parser[@]}" | LC_ALL=C grep -xE '"[] -[^-~]{1,48}"' | sort -u >"$dictionary"
    # Unsafe code is forbidden, so no sanitizer is needed, and stable Rust will do.
    cargo fuzz run --sanitizer none "$target" "${seeds[@]}" -- -dict="$dictionary" \
        -max_total_time="$seconds" -max_len=4096 -timeout=10 -rss_limit_mb=1024 -print_final_stats=1
done
