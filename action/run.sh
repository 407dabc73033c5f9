#!/usr/bin/env bash
# Runs a check or a scan. Its exit status becomes an output, so that the upload still happens.
set -euo pipefail

# shellcheck source=action/api.sh
source "$GITHUB_ACTION_PATH/action/api.sh"

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }

# A top-level value of the JSON report.
field() { sed -n "s/^  \"$1\": \"\{0,1\}\([a-z0-9]*\).*/\1/p" "$reports/riskrank.json"; }

check() {
  local fail_on=$INPUT_FAIL_ON
  # Only a pull request can carry the label that accepts it.
  [[ -n $fail_on || $GITHUB_EVENT_NAME == pull_request* ]] || fail_on=never
  [[ -z $fail_on ]] || flags+=("--fail-on=$fail_on")
  [[ -z $INPUT_THRESHOLD ]] || flags+=("--threshold=$INPUT_THRESHOLD")
  local label=$RUNNER_TEMP/riskrank-accepted
  if [[ $IS_LABELLING == true ]]; then
    echo "label '$INPUT_LABEL' from $SENDER on ${HEAD_SHA:0:10}" >"$label"
    output is-labelled true
  fi
  [[ $IS_LABELLING != true && $WAS_LABELLED != true ]] || flags+=("--accept=$(cat "$label")")

  "$PROGRAM" check --format=github --also="json=$reports/riskrank.json" --also="sarif=$sarif" \
    --also="markdown=$summary" "${flags[@]}" 2>"$log" || status=$?
  ((status < 2)) || return 0
  verdict=$(field verdict)
  output added "$(field added)"
  output touched "$(field touched)"
  output json-file "$reports/riskrank.json"
  if ((status == 1)) && [[ -n $INPUT_LABEL && $GITHUB_EVENT_NAME == pull_request* ]]; then
    printf "\nTo accept this pull request, add the label '%s'. After a push, remove it and add it again.\n" \
      "$INPUT_LABEL" | tee -a "$summary"
  fi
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

reports=$(mktemp -d "$RUNNER_TEMP/riskrank-XXXXXX")
sarif=$reports/riskrank.sarif summary=$reports/summary.md log=$reports/stderr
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
# If this fails, riskrank says what it lacks.
bash "$GITHUB_ACTION_PATH/action/fetch.sh" "$root" "$command" || true
if [[ $command == scan ]]; then scan; else check; fi

cat "$log" >&2
if [[ $verdict == error ]]; then
  echo "::error title=riskrank could not do its job::$(sed 's/%/%25/g' "$log" | tr '\r\n' '  ')"
  { printf '## riskrank could not do its job\n\n'; sed 's/^/    /' "$log"; } >"$summary"
elif [[ -f $sarif ]]; then
  output sarif-file "$sarif"
  if can_upload; then
    output can-upload true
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
