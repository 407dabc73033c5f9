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

# The five riskiest Java files, since a finding also has to be explained.
paths=$("$program" scan --format json | jq -r '[.results[] | select(.language == "java").path][:5][]')
for name in Earlier Added; do
  while read -r path; do
    echo "class $name { int twice(int x) { return 2 * x; } }" >>"$path"
  done <<<"$paths"
  # A field of the first one is edited too, since that may matter to all code that uses its class.
  field='^\(\s*\(private\|protected\) [^(=]* \w*\)\(;\| =\)'
  sed -i "0,/$field/s//\1$name\3/" "$(xargs -d '\n' grep -l -m 1 -e "$field" <<<"$paths" | sed -n 1p)"
  git -c user.name=bench -c user.email=bench@example.com commit --quiet --all --message "$name"
done

check="'$program' check --fail-on never"
hyperfine --shell=none --warmup 1 --runs "${RUNS:-5}" \
  -p true -n 'scan, no cache' "'$program' scan --no-cache" \
  -p true -n 'check, no cache' "$check --base HEAD~ --head HEAD --no-cache" \
  -p "$check --base HEAD~2 --head HEAD~" -n 'check, warm from the commit before' "$check --base HEAD~ --head HEAD" \
  -p true -n 'the same check again' "$check --base HEAD~ --head HEAD" \
  -p true -n 'check of the work tree, warm' "$check --base HEAD~" \
  -p true -n 'scan, warm' "'$program' scan"
