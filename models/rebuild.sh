#!/usr/bin/env bash
# Rebuilds the bundled model and its figures. See README.md in this folder for the inputs.
set -euo pipefail

if [ $# -ne 4 ]; then
  echo "usage: models/rebuild.sh CLONES FIXES.csv BENCHMARK_DIR WORK_DIR" >&2
  exit 2
fi
clones=$1 fixes=$2 benchmark=$3 work=$4
models=$(dirname "$0")
riskrank() { cargo run --quiet --release --manifest-path "$models/../Cargo.toml" -- "$@"; }

riskrank dataset --repos "$clones" --advisories "$fixes" --snapshots "$benchmark" --output "$work/data"
riskrank train "$work/data" --families "$benchmark/weakness-families.csv" \
  --output "$models/bundled.model" --fold-models "$work/folds" --validate --ablate >"$work/figures.md"
cp "$work/folds/folds.csv" "$models/projects.csv"
echo "The figures for the model card are in $work/figures.md"
