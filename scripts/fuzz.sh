#!/usr/bin/env bash
# Usage: fuzz.sh SECONDS [TARGET]...
# Runs the targets, or all of them, in turn. A failing input is left in tests/fuzz/artifacts/.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=$PWD/.tools/bin:$PATH
seconds=$1
shift

for target in ${*:-$(cargo fuzz list --fuzz-dir tests/fuzz)}; do
    # Only the first folder is written to.
    seeds=("tests/fuzz/corpus/$target" "tests/fuzz/seeds/$target")
    real=
    case $target in
        adb_client) parser=(crates/phones/device/src/adb) ;;
        adbd) parser=(crates/phones/adbd/src/{adbd,agent,commands,shell}) ;;
        apk_and_commands) parser=(crates/phones/device/src/{apk,output}) real=dumpsys seeds+=(crates/phones/device/fixtures) ;;
        fastbot) parser=(crates/exploring/fastbot/src) real=fastbot-config ;;
        getevent) parser=(crates/phones/touch/src) real=getevent ;;
        logcat) parser=(crates/phones/logcat/src) real=logcat ;;
        ui_dump) parser=(crates/core/src/{screen,abstraction.rs}) real=hierarchy ;;
        xpath) parser=(crates/exploring/steering/src/xpath) ;;
        *) echo "$target is not one of:" $(cargo fuzz list --fuzz-dir tests/fuzz) >&2 && exit 2 ;;
    esac
    [[ $real && ${TAPSWARM_CORPUS-} ]] && seeds+=("$TAPSWARM_CORPUS/device-output/$real")
    mkdir -p "${seeds[0]}"
    # The dictionary is the parser's own short string literals.
    dictionary=tests/fuzz/corpus/$target.dict
    grep -rhoE '"([^"\]|\\.)*"' "${parser[@]}" | LC_ALL=C grep -xE '"[] -[^-~]{1,48}"' | sort -u >"$dictionary"
    # Unsafe code is forbidden, so no sanitizer is needed, and stable Rust will do.
    cargo fuzz run --fuzz-dir tests/fuzz --sanitizer none "$target" "${seeds[@]}" -- -dict="$dictionary" \
        -max_total_time="$seconds" -max_len=4096 -timeout=10 -rss_limit_mb=1024 -print_final_stats=1
done
