#!/usr/bin/env bash
# Runs a check or a scan. Its exit status becomes an output, so that the upload still happens.
set -euo pipefail

# shellcheck source=action/api.sh
source "$GITHUB_ACTION_PATH/action/api.sh"
# shellcheck source=action/label.sh
source "$GITHUB_ACTION_PATH/action/label.sh"

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }

# The JSON report is read by its indentation, since a runner may lack jq. This gives a top-level value.
field() { sed -n "s/^  \"$1\": \"\{0,1\}\([a-z0-9]*\).*/\1/p" "$json"; }

# The ids of the findings that fail the check.
blocking_ids() {
  awk -F '"' '
    /^  "/ { in_results = $2 == "results" }
    /^      "/ { in_findings = in_results && $2 == "findings" }
    in_findings && /^          "id": "[a-z-]+-[0-9a-f]+"/ { id = $4 }
    in_findings && /^          "blocking": true/ { blocks = 1 }
    /^        }/ { if (blocks && id != "") print id; id = ""; blocks = 0 }
  ' "$json"
}

# Checks the change with what the label accepts. The annotations wait, as this may not be the last try.
judge() {
  local accepting=() finding
  if [[ $kind == head && $given_on == "$HEAD_SHA" ]]; then
    accepting=("--accept=$reason")
  else
    for finding in ${accepted[@]+"${accepted[@]}"}; do accepting+=("--accept-finding=$finding"); done
  fi
  status=0
  "$PROGRAM" check --format=github --also="json=$json" --also="sarif=$sarif" --also="markdown=$summary" \
    "${flags[@]}" ${accepting[@]+"${accepting[@]}"} >"$annotations" 2>"$log" || status=$?
}

# Accepts what fails now. riskrank judges the head in the label's event, whatever was pushed since.
grant() {
  local id
  if ((status == 1)); then
    for id in $(blocking_ids); do accepted+=("$id=$reason"); done
    judge
  fi
  # No id stands for the mending of a broken config, so that is accepted on this head alone.
  if ((status != 0)); then
    kind='head'
    judge
  fi
  ((status != 0)) || save_given
}

check() {
  local fail_on=$INPUT_FAIL_ON how=''
  # Only a pull request can carry the label that accepts it.
  [[ -n $fail_on || $GITHUB_EVENT_NAME == pull_request* ]] || fail_on=never
  [[ -z $fail_on ]] || flags+=("--fail-on=$fail_on")
  [[ -z $INPUT_THRESHOLD ]] || flags+=("--threshold=$INPUT_THRESHOLD")
  if [[ -n $INPUT_LABEL && $GITHUB_EVENT_NAME == pull_request* ]]; then
    follow_label
    how=$(how_to_accept)
    export RISKRANK_HOW_TO_ACCEPT=$how
  fi

  judge
  if is_granting; then grant; fi
  cat "$annotations"
  if ((status >= 2)); then
    # A workflow cannot follow a hint about the flag.
    if [[ -n $how ]] && grep -q 'hint: .*--accept' "$log"; then
      printf '%s\nhint: %s\n' "$(grep -v 'hint: .*--accept' "$log")" "$how" >"$log"
    fi
    return
  fi
  verdict=$(field verdict)
  output added "$(field added)"
  output touched "$(field touched)"
  output json-file "$json"
}

scan() {
  "$PROGRAM" scan --format=sarif --output="$sarif" "${flags[@]}" 2>"$log" || status=$?
  if grep -q '^error: nothing to scan' "$log"; then
    echo "::notice title=riskrank::Nothing to scan: there are no source files that riskrank ranks."
    echo "riskrank found no source files to rank." >"$summary"
    verdict=empty status=0
    : >"$log"
  elif ((status < 2)); then
    "$PROGRAM" scan --format=markdown --output="$summary" "${flags[@]}" 2>"$log" || status=$?
    case $status in 0) verdict=scanned ;; 1) verdict=failed ;; esac
  fi
}

# A private repository answers 403 without a plan for code scanning, and 404 before a first upload.
has_code_scanning() {
  [[ $IS_PRIVATE != false ]] || return 0
  local answer
  answer=$(api "$JOB_TOKEN" "repos/$GITHUB_REPOSITORY/code-scanning/analyses?per_page=1" \
    --max-time 20 --output /dev/null --write-out '%{http_code}') || return 1
  [[ $answer == 200 || $answer == 404 ]]
}

can_upload() {
  # In these two, the job's ref is not where the findings belong.
  [[ $GITHUB_REF != refs/heads/gh-readonly-queue/* && $GITHUB_EVENT_NAME != pull_request_target ]] || return 1
  # An upload closes every alert that it lacks, and only a pull request is checked whole each time.
  [[ $command == scan || $GITHUB_EVENT_NAME == pull_request* ]] || return 1
  [[ $INPUT_UPLOAD == true ]] && has_code_scanning
}

# Code scanning ignores `suppressions`, and would open an alert for each dismissed result.
leave_out_dismissed() {
  if ! grep -q '^ *"suppressions":' "$sarif"; then
    cp "$sarif" "$upload"
  elif ! jq 'del(.runs[].results[] | select(any(.suppressions[]?; (.status // "accepted") == "accepted")))' "$sarif" >"$upload"; then
    echo "::warning title=riskrank::The runner needs jq to leave dismissed findings out of the upload."
    return 1
  fi
}

reports=$(mktemp -d "$RUNNER_TEMP/riskrank-XXXXXX")
sarif=$reports/riskrank.sarif summary=$reports/summary.md log=$reports/stderr
json=$reports/riskrank.json annotations=$reports/stdout upload=$reports/upload.sarif
root=$(git -c safe.directory='*' -C "$INPUT_PATH" rev-parse --show-toplevel 2>/dev/null) || root=$INPUT_PATH
status=0 verdict=error
flags=("$INPUT_PATH")
[[ -z $INPUT_CONFIG ]] || flags+=("--config=$INPUT_CONFIG")

case $INPUT_COMMAND/$GITHUB_EVENT_NAME in
  scan/* | auto/schedule | auto/workflow_dispatch) command=scan ;;
  check/* | auto/*) command=check ;;
  *)
    echo "::error title=riskrank::command must be check, scan or auto"
    exit 2
    ;;
esac
if [[ ! $INPUT_ALLOW_AUTHOR =~ ^(true|false|)$ ]]; then
  echo "::error title=riskrank::allow-author-label must be true or false"
  exit 2
fi
# If this fails, riskrank says what it lacks.
bash "$GITHUB_ACTION_PATH/action/fetch.sh" "$root" "$command" || true
if [[ $command == scan ]]; then scan; else check; fi

cat "$log" >&2
if [[ $verdict == error ]]; then
  echo "::error title=riskrank could not do its job::$(sed 's/%/%25/g' "$log" | tr '\r\n' '  ')"
  { printf '## riskrank could not do its job\n\n'; sed 's/^/    /' "$log"; } >"$summary"
elif [[ -f $sarif ]]; then
  output sarif-file "$sarif"
  if can_upload && leave_out_dismissed; then
    output upload-file "$upload"
    [[ $command/$GITHUB_EVENT_NAME != check/pull_request ]] || output empty-scan-file "$GITHUB_ACTION_PATH/action/empty.sarif"
  else
    echo "The findings are not uploaded to code scanning."
  fi
fi
cat "$summary" >>"$GITHUB_STEP_SUMMARY"
output command "$command"
output root "$root"
output verdict "$verdict"
output status "$status"
