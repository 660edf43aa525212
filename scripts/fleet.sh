#!/usr/bin/env bash
# A small fleet on loopback: Redis, a coordinator, and two hosts of five simulated phones each.
set -euo pipefail
cd "$(dirname "$0")/.."
tapswarm=target/release/tapswarm
app=apps/synthetic-200.json.xz
folder=results/fleet
listen=127.0.0.1:${FLEET_PORT:-7420}
redis_port=${FLEET_REDIS_PORT:-7421}
export TAPSWARM_REDIS=redis://127.0.0.1:$redis_port TAPSWARM_COORDINATOR=$listen
mkdir -p "$folder"

# Job control keeps Ctrl-C from reaching the parts, so that they can stop in order, last first.
set -m
parts=()
start() {
    "${@:2}" >"$folder/$1.log" 2>&1 &
    parts=("$!" "${parts[@]}")
}
stop() {
    for part in "${parts[@]}"; do
        kill "$part" 2>/dev/null && wait "$part" || true
    done
}
trap stop EXIT
trap 'exit 0' INT TERM HUP

start redis .tools/bin/redis-server --bind 127.0.0.1 --port "$redis_port" --dir "$folder" --appendonly yes
start coordinator "$tapswarm" coordinator --listen "$listen" --artifacts "$folder/artifacts"
for name in rack-1 rack-2; do
    start "$name" "$tapswarm" host --name "$name" --state-dir "$folder" --sim "$app" --phones 5
done
set +m

cat <<TEXT
The fleet is starting, with its logs in $folder/. Ctrl-C stops it.
Its dashboard is at http://$listen/. In another terminal:

  export TAPSWARM_COORDINATOR=$listen
  $tapswarm devices
  $tapswarm submit --sim $app --phones 10 --duration 1m --throttle 100ms --wait
TEXT
wait -n || true
echo "a part of the fleet has stopped:" >&2
tail -n 3 "$folder"/*.log >&2
exit 1
