#!/usr/bin/env bash
# Packs a built binary with all that goes with it, and prints the archive's path.
# Usage: scripts/package.sh BINARY FOLDER
set -euo pipefail
binary=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
cd "$(dirname "$0")/.."

name=$("$binary" --version | tr ' ' -)-linux-$(uname -m)
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
root=$staging/$name

mkdir -p "$root"/{apps,bin,completions,models}
install -m 755 "$binary" "$root/bin/tapswarm"
cp -R LICENSE README.md charts config docs proto "$root"
cp apps/bank.json apps/synthetic-200.json.xz "$root/apps"
cp models/README.md models/motifs.toml "$root/models"
python3 scripts/notices.py >"$root/THIRD-PARTY.txt"
"$binary" completions bash >"$root/completions/tapswarm.bash"
"$binary" completions fish >"$root/completions/tapswarm.fish"
"$binary" completions zsh >"$root/completions/_tapswarm"

tar --create --directory "$staging" --sort name --owner 0 --group 0 --numeric-owner \
    --mode u=rwX,go=rX "$name" | gzip "-${GZIP_LEVEL:-9}" >"$out/$name.tar.gz"
(cd "$out" && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256")
echo "$out/$name.tar.gz"
