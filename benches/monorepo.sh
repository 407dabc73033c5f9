#!/usr/bin/env bash
# Joins the source files of several clones into one repository, to time riskrank at scale. Its
# last commit changes five Java files. With EVERY=10 it takes every tenth file.
#
#   benches/monorepo.sh NEW_FOLDER CLONE...
set -euo pipefail

git init --quiet "$1"
joined() { git -C "$folder" -c gc.auto=0 -c user.name=bench -c user.email=bench@example.com "$@"; }
folder=$1
shift

part=0
for clone in "$@"; do
  part=$((part + 1))
  git -C "$clone" rev-parse --path-format=absolute --git-path objects >>"$folder/.git/objects/info/alternates"
  git -C "$clone" ls-tree -r --long HEAD | awk -F '\t' -v part="$part" -v every="${EVERY:-1}" '
    { split($1, field, " ") }
    field[1] ~ /^100/ && field[4] ~ /^[0-9]+$/ && $2 ~ /\.(java|php|py|go|js|tsx?)$/ && seen++ % every == 0 {
      print field[1], field[3] "\tpart" part "/" $2
    }' | joined update-index --index-info
done
joined commit --quiet --message Join
joined checkout-index --all --index

joined ls-files '*.java' ':!*[Tt]est*' ':!*docs*' | awk 'NR <= 5' | while read -r path; do
  echo 'class Added { int twice(int x) { return 2 * x; } }' >>"$folder/$path"
done
joined commit --quiet --all --message Change

# With a pack of its own, it no longer needs the clones.
joined pack-objects --quiet --all --window=0 .git/objects/pack/pack </dev/null >/dev/null
rm "$folder/.git/objects/info/alternates"
joined prune-packed
