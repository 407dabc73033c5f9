#!/usr/bin/env bash
# Runs the Action under act, in a network namespace of its own, from depth-1 and sparse checkouts.
#
#   tests/action.sh target/release/riskrank [label]
#
# It needs act and jq. With `label`, it stops after the tests of the label and of dismissals.
#
# GitHub's server is a folder with a release in it, or private_server.py on the loopback address.
# Its cache and upload actions are stand-ins.
set -euo pipefail

project=$(cd "$(dirname "$0")/.." && pwd)
program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export HOME=$scratch/home ACT_DISABLE_VERSION_CHECK=1
mkdir "$HOME"
git config --global user.name test
git config --global user.email test@example.com

tag=v$("$program" --version | cut -d ' ' -f 2)
server=file://$scratch/server
release=server/OWNER/riskrank/releases/download/$tag
archive=riskrank-linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/').tar.gz
mkdir -p "$release" action cache/{restore,save} codeql/upload-sarif kept
cp -R "$project"/{action.yml,action,Cargo.toml} action
tar -czf "$release/$archive" -C "$(dirname "$program")" riskrank
(cd "$release" && sha256sum "$archive" >SHA256SUMS)

stand_in() {
  cat >"$1/action.yml" <<YAML
inputs: { path: {}, key: {}, restore-keys: {}, sarif_file: {}, category: {}, checkout_path: {}, token: {} }
runs:
  using: composite
  steps:
    - shell: bash
      env: { FILE: "\${{ inputs.path }}", KEY: "\${{ inputs.key }}", PREFIX: "\${{ inputs.restore-keys }}", KEPT: "$scratch/kept" }
      run: |
        $2
YAML
}
# As in GitHub's cache, an entry cannot change, and a prefix finds the newest.
# shellcheck disable=SC2016
{
  stand_in cache/restore 'for it in "$KEPT/$KEY" $(ls -t "$KEPT/$PREFIX"* 2>/dev/null); do if test -f "$it"; then cp "$it" "$FILE"; break; fi; done'
  stand_in cache/save 'test -f "$KEPT/$KEY" || cp "$FILE" "$KEPT/$KEY"'
  stand_in codeql/upload-sarif 'test "${{ inputs.token || github.token }}" = none && cp "${{ inputs.sarif_file }}" "$KEPT/../$(basename ${{ inputs.category }}).sarif" && echo "uploaded ${{ inputs.category }}"'
}
pinned() { grep -m 1 -oE "$1/[a-z-]+@[0-9a-f]+" action/action.yml | sed 's|/[a-z-]*@|@|'; }

git init -q -b main origin
git -C origin config uploadpack.allowFilter true
git -C origin commit -q --allow-empty -m Start
git -C origin branch empty
cp -R "$project/examples/shop/web/lib" origin
git -C origin add . && git -C origin commit -qm Shop
base=$(git -C origin rev-parse HEAD)
pull_request() {
  git -C origin switch -qc "$1" main
  cp "$project/examples/shop/web/$2" "origin/$1.php"
  git -C origin add . && git -C origin commit -qm "$1"
  git -C origin switch -qc "merge-$1" main
  git -C origin merge -q --no-ff "$1"
}
pull_request plain lib/Price.php
pull_request risky admin/import.php
pull_request later admin/import.php
# This one changes a file that a sparse checkout leaves out.
git -C origin switch -qc edit main
cp "$project/examples/shop/web/admin/import.php" origin/lib/Price.php
git -C origin commit -qam edit
git -C origin switch -qc merge-edit main
git -C origin merge -q --no-ff edit

# push BRANCH FROM FILE: a further commit of a pull request, with the file's text from stdin.
push() {
  git -C origin switch -qc "$1" "$2"
  cat >"origin/$3"
  git -C origin add . && git -C origin commit -qm "$1"
  git -C origin switch -qc "merge-$1" "${target:-main}"
  git -C origin merge -q --no-ff "$1"
}
push harmless risky README.md <<<'How to import'
# shellcheck disable=SC2016
{
  push worse harmless ping.php <<<'<?php system("ping " . $_GET["host"]);'
  push twice worse ping.php <<<'<?php system("ping " . $_GET["host"]);
system("ping " . $_GET["host"]);'
  push mended worse ping.php <<<'<?php echo "pong";'
  push excused main ping.php <<<'<?php
// riskrank: ignore[command] only the office can reach this
system("ping " . $_GET["host"]);'
  push helper main helper.php <<<'<?php
function ping($host) {
    // riskrank: ignore[command] only the office can reach this
    system("ping " . $host);
}'
  target=helper push dismissed helper ping.php <<<'<?php
require "helper.php";
ping($_GET["host"]);
echo $_GET["host"];'
}
push relaxed main riskrank.toml <<<'fail_on = "never"'
push relaxed-again relaxed README.md <<<'How to import'
push broken main riskrank.toml <<<'not toml'
target=broken push repaired broken riskrank.toml <<<'threshold = 95'
target=broken push repaired-again repaired README.md <<<'How to import'

clone="git clone -q --depth=1"
runs=0

# expect STATUS TEXT EVENT BRANCH FIELDS. `run` gives the number of a run that is late or repeated.
expect() {
  runs=$((runs + 1))
  cat >workflow.yml <<YAML
on: $3
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - run: $clone --branch $4 file://$scratch/origin .
      - id: gate
        uses: OWNER/riskrank@$tag
        with: { ${inputs:-} }
      - if: always()
        run: echo "verdict=\${{ steps.gate.outputs.verdict }} added=\${{ steps.gate.outputs.added }}"
YAML
  echo "{\"repository\": {\"default_branch\": \"main\", \"private\": false}, \"sender\": {\"login\": \"${sender:-reviewer}\"} $5}" >event.json
  local status=0
  unshare -n act "$3" -W workflow.yml -e event.json -P ubuntu-latest=-self-hosted --no-cache-server \
    --artifact-server-addr 127.0.0.1 --cache-server-addr 127.0.0.1 --container-daemon-socket - \
    --action-offline-mode -s GITHUB_TOKEN=none \
    --env "GITHUB_RUN_ID=$runs" --env "GITHUB_RUN_NUMBER=${run:-$runs}" \
    --env "GITHUB_SERVER_URL=$server" --env "GITHUB_API_URL=$server" \
    --local-repository "$server/OWNER/riskrank@$tag=$scratch/action" \
    --local-repository "$server/$(pinned actions/cache)=$scratch/cache" \
    --local-repository "$server/$(pinned github/codeql-action)=$scratch/codeql" >log 2>&1 || status=$?
  if [[ $status != "$1" ]] || ! grep -Pzq "(?s)$2" log; then
    cat log
    echo "FAILED: $3 on $4: expected status $1 and '$2'"
    exit 1
  fi
  echo "ok: $3 on $4: $2"
}
assert() {
  test "${@:2}" || { echo "FAILED: $1: ${*:2}" && exit 1; }
  echo "ok: $1"
}
# pull BRANCH ACTION [THE LABEL THAT IT HAS] [THE EVENT'S LABEL]
pull() {
  echo ", \"action\": \"$2\", \"label\": {\"name\": \"${4:-}\"}, \"pull_request\": {\"number\": 1, \"labels\": [{\"name\": \"${3:-}\"}],
    \"user\": {\"login\": \"author\"}, \"updated_at\": \"${time:-2027-01-01T10:00:00Z}\",
    \"base\": {\"sha\": \"$base\"}, \"head\": {\"sha\": \"$(git -C origin rev-parse "$1")\"}}"
}

label=security-reviewed
# given|removed|pushed STATUS TEXT BRANCH
given() { expect "$1" "$2" pull_request "${checkout:-merge-$3}" "$(pull "$3" labeled $label $label)"; }
removed() { expect "$1" "$2" pull_request "merge-$3" "$(pull "$3" unlabeled '' $label)"; }
pushed() { expect "$1" "$2" pull_request "merge-$3" "$(pull "$3" synchronize $label)"; }
story() { echo "$1" && rm -f kept/*; }
only_ping='^(?!.*::error file=risky).*::error file=ping.php.*verdict=failed'

story "A label accepts the findings of its head"
expect 1 "^(?!.*--accept).*other than the author adds the label '$label'.*allow-author-label" \
  pull_request merge-risky "$(pull risky opened)"
assert "the log and the summary each say once how to accept" "$(grep -c 'adds the label' log)" = 2
given 0 "^(?!.*::error).*label '$label' from reviewer.*verdict=accepted" risky
first=$runs
pushed 0 verdict=accepted harmless
pushed 1 "(?=.*does not cover what is new)$only_ping" worse
expect 1 "$only_ping" pull_request merge-worse "$(pull worse labeled $label other)"
expect 0 verdict=accepted pull_request merge-harmless "$(pull harmless unlabeled $label other)"
inputs="category: other" pushed 1 'no record.*verdict=failed' harmless
echo "Removing it withdraws that, whoever repeats its run"
removed 1 verdict=failed harmless
pushed 1 verdict=failed harmless
run=$first given 1 verdict=failed risky
sender=author given 1 'The author gave the label.*allow-author-label.*verdict=failed' harmless
pushed 1 'The author gave the label.*verdict=failed' harmless
echo "Nothing that came earlier hides a reviewer's label, however late it runs"
given 0 verdict=accepted harmless
run=$((first + 1)) removed 1 verdict=failed harmless
time=2027-01-01T09:59:59Z sender=author given 0 verdict=accepted harmless
pushed 0 verdict=accepted harmless
echo "The author's label shows a removal that had no run"
sender=author given 1 verdict=failed harmless
pushed 1 verdict=failed harmless

story "A label that is given again adds to the first"
given 0 verdict=accepted worse
pushed 1 "$only_ping" twice
removed 1 verdict=failed mended
sender=second given 0 verdict=accepted mended
pushed 0 verdict=accepted worse
echo "But not after a push without it"
removed 1 verdict=failed worse
given 0 verdict=accepted mended
pushed 1 "$only_ping" worse

story "A push overtakes the label's run"
checkout=merge-worse given 0 '^(?!.*ping.php).*verdict=accepted' risky
pushed 1 "$only_ping" worse

story "The cache drops the record"
pushed 1 'no record.*adds it again.*verdict=failed' harmless

story "The workflow allows the author's label"
inputs="allow-author-label: true" sender=author given 0 verdict=accepted risky
inputs="allow-author-label: true" pushed 0 verdict=accepted harmless
pushed 1 verdict=failed harmless
inputs="allow-author-label: maybe" pushed 1 'must be true or false' harmless

story "A label cannot pass a check that was not done"
inputs="config: missing.toml" given 1 verdict=error risky
assert "and accepts nothing for later" -z "$(ls kept)"

story "A relaxed config is a finding like any other"
expect 1 verdict=failed pull_request merge-relaxed "$(pull relaxed opened)"
given 0 verdict=accepted relaxed
pushed 0 verdict=accepted relaxed-again

story "A label passes the mending of a broken config, on its own head"
sender=author given 1 '^(?!.*--accept).*config is broken.*adds the label.*verdict=error' repaired
given 0 'verdict=(passed|accepted)' repaired
expect 0 'verdict=(passed|accepted)' pull_request merge-repaired "$(pull repaired reopened $label)"
pushed 1 'config is broken.*verdict=error' repaired-again

story "A change's own dismissal needs the label, and a dismissed result is not uploaded"
expect 1 verdict=failed pull_request merge-excused "$(pull excused opened)"
given 0 verdict=accepted excused
expect 1 '1 finding dismissed.*uploaded riskrank/check' pull_request merge-dismissed "$(pull dismissed opened)"
assert "the upload has only the other result" "$(jq -r '.runs[].results[].ruleId' check.sarif)" = riskrank/flow/html
[[ ${2:-} != label ]] || exit 0

expect 0 'uploaded riskrank/check.*uploaded riskrank/scan.*verdict=passed added=0' pull_request merge-plain "$(pull plain opened)"
expect 1 '::error file=risky.php.*## riskrank.*uploaded.*verdict=failed added=1' pull_request merge-risky "$(pull risky opened)"
expect 1 'verdict=failed' pull_request risky "$(pull risky opened)"
inputs="token: custom" expect 0 'uploaded riskrank/check.*uploaded riskrank/scan' pull_request merge-plain "$(pull plain opened)"
expect 0 '^(?!.*uploaded riskrank/).*verdict=passed added=1' push risky ", \"ref\": \"refs/heads/risky\", \"before\": \"$base\""
expect 0 'verdict=passed added=1' push risky ", \"ref\": \"refs/heads/risky\", \"before\": \"${base//?/0}\""
expect 0 'verdict=passed added=1' merge_group merge-risky ", \"merge_group\": {\"base_sha\": \"$base\"}"
expect 1 'git fetch --depth=1 origin 1111.*verdict=error' merge_group risky ", \"merge_group\": {\"base_sha\": \"${base//?/1}\"}"
expect 0 'uploaded riskrank/scan.*verdict=scanned' schedule risky ""
expect 0 '::notice.*verdict=empty' schedule empty ""

# No note says that a file is lacking.
whole='^(?!.*not in this clone)'
for filter in "blob:none --sparse" blob:none "tree:0 --sparse"; do
  clone="git clone -q --depth=1 --filter=$filter"
  echo "with --filter=$filter"
  expect 0 "$whole.*verdict=passed added=0" pull_request merge-plain "$(pull plain opened)"
  expect 1 "$whole.*verdict=failed added=1" pull_request merge-edit "$(pull edit opened)"
  expect 1 "$whole.*verdict=failed added=1" pull_request edit "$(pull edit opened)"
  expect 0 "$whole.*verdict=passed added=1" push edit ", \"ref\": \"refs/heads/edit\", \"before\": \"$base\""
  expect 0 '^(?!.*not in this clone).*Price.*verdict=scanned' schedule edit ""
done

# The default branch gets risky code, and a branch that was pushed before merges it.
clone="git clone -q --depth=1"
before=$(git -C origin rev-parse plain)
git -C origin branch -f main risky
git -C origin switch -q plain
git -C origin merge -q --no-edit main
expect 0 'verdict=passed added=0' push plain ", \"ref\": \"refs/heads/plain\", \"before\": \"$before\""
expect 0 'verdict=passed added=0' pull_request plain "$(pull plain synchronize)"

# act lays actions out in its own way, so the first step is also run alone, in the runner's layout.
git clone -q --bare origin private.git
git -C private.git tag -am Release "$tag" main
git -C private.git update-server-info
exec 3< <(exec python3 "$project/tests/private_server.py" private.git "$release" readable 2>/dev/null)
listener=$!
trap 'kill "$listener"; rm -rf "$scratch"' EXIT
read -r private <&3

# obtain REF TOKEN: what that step gives, inside another action, from a private copy.
obtain() {
  local path=$scratch/_actions/OWNER/riskrank/$1
  mkdir -p "$path" && cp -R action/. "$path" && rm -rf outputs temp
  GITHUB_ACTION_PATH=$path GITHUB_OUTPUT=$scratch/outputs GITHUB_SERVER_URL=$private GITHUB_API_URL=$private/api \
    RUNNER_TEMP=$scratch/temp RUNNER_OS=Linux RUNNER_ARCH=$(basename "${archive##*-}" .tar.gz) \
    ACTION_REPOSITORY=other/outer ACTION_REF=v9 INPUT_BINARY='' INPUT_TOKEN=$2 no_proxy=127.0.0.1 \
    bash "$path/action/download.sh" >log 2>&1 || cat log >&2
  if cmp -s "$program" temp/riskrank/bin/riskrank; then echo release; else sed -n 's/^build-key=//p' outputs; fi
}
git -C private.git branch releases/v0 main
git -C private.git update-server-info
for ref in "$tag" "$(git -C private.git rev-parse main)" releases/v0; do
  assert "the release is found at $ref" "$(obtain "$ref" readable)" = release
done
key=$(obtain edit readable)
assert "another ref is built" "${key%%-*}" = riskrank
assert "so is a release that the token cannot read" "$(obtain "$tag" other)" = "$key"
for file in catalogue/php.toml examples/ci/github.yml; do
  mkdir -p "action/${file%/*}" && echo new >"action/$file"
  earlier=$key key=$(obtain edit readable)
  assert "$file is in the build's key" "$key" != "$earlier"
done

echo >>"$release/$archive"
expect 1 'does not match its checksum' schedule empty ""
