#!/usr/bin/env bash
# Names the cache entries of this pull request's label. label.sh says what they hold.
set -euo pipefail

# An earlier use of the Action in this job may have left its own.
rm -f "$RUNNER_TEMP/riskrank-given" "$RUNNER_TEMP/riskrank-removed"

# Checks with other inputs have other findings. A key may not hold every character that these can.
digest=$(git hash-object --stdin <<<"$SCOPE")
echo "prefix=riskrank-label-$NUMBER-${digest:0:16}" >>"$GITHUB_OUTPUT"
