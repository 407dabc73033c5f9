#!/usr/bin/env bash
# Times `check` of a five-file change beside a cold `scan`, in a scratch clone.
#
#   benches/check.sh target/release/riskrank REPOSITORY [REVISION]
set -euo pipefail

program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export RISKRANK_CACHE_DIR=$scratch/cache
git clone --quiet --shared --no-checkout "$2" "$scratch/clone"
cd "$scratch/clone"
git checkout --quiet --detach "${3:-HEAD}"

# The five riskiest files, since a finding also has to be explained.
"$program" scan --top 5 --format json | jq -r '.results[].path' | while read -r path; do
  echo 'class Added { int twice(int x) { return 2 * x; } }' >>"$path"
done
git -c user.name=bench -c user.email=bench@example.com commit --quiet --all --message Change

check="'$program' check --fail-on never --base HEAD^"
hyperfine --shell=none --warmup 1 --runs "${RUNS:-5}" \
  -n 'scan, no cache' "'$program' scan --no-cache" \
  -n 'check, no cache' "$check --head HEAD --no-cache" \
  -n 'check, warm' "$check --head HEAD" \
  -n 'check of the work tree, warm' "$check"
