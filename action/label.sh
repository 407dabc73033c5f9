# shellcheck shell=bash
# Sourced, to keep track of what a pull request's label accepts.
#
# An event says only that the label is there, so the cache holds two records:
#   given    "TIME HEAD KIND", the label's reason, then an ID=REASON for each accepted finding
#   removed  "TIME HEAD"
# KIND is `findings`, `head` if the whole of that head is accepted, or `author` if nothing is.
# An entry cannot change, so each event saves a new one and the newest is restored. Runs overlap and
# can be repeated, so the two are kept apart, and ordered by the times of their events.

given=$RUNNER_TEMP/riskrank-given removed=$RUNNER_TEMP/riskrank-removed
# The run's number orders the events of one second.
printf -v now '%s%010d' "${EVENT_TIME//[!0-9]/}" "$GITHUB_RUN_NUMBER"
given_at='' given_on='' kind='' reason='' removed_at='' removed_on=''
accepted=()

read_records() {
  [[ ! -f $removed ]] || read -r removed_at removed_on <"$removed"
  [[ -f $given ]] || return 0
  local line
  {
    read -r given_at given_on kind
    read -r reason
    while read -r line; do accepted+=("$line"); done
  } <"$given"
}

# save RECORD LINE...
save() {
  printf '%s\n' "${@:2}" >"$RUNNER_TEMP/riskrank-$1"
  output record "$1"
}

save_given() { save given "$now $HEAD_SHA $kind" "$reason" ${accepted[@]+"${accepted[@]}"}; }

may_accept() { [[ $INPUT_ALLOW_AUTHOR == true || (-n $AUTHOR && $SENDER != "$AUTHOR") ]]; }

# Applies this run's event to the records. `kind` ends empty if no label is in force.
follow_label() {
  read_records
  if [[ $LABEL_EVENT == unlabeled ]]; then
    [[ $now < $removed_at ]] || save removed "$now $HEAD_SHA"
  elif [[ $LABEL_EVENT == labeled && ! $now < $given_at && ! $now < $removed_at ]]; then
    if may_accept; then
      # Taking the label off to give it again withdraws nothing. With a push in between, it does.
      [[ ! $given_at < $removed_at || $removed_on == "$HEAD_SHA" ]] || accepted=()
      given_on=$HEAD_SHA kind=findings
      reason="label '$INPUT_LABEL' from $SENDER on ${HEAD_SHA:0:10}"
    else
      # The label was off until now, even if the run for its removal has not saved that.
      kind=author reason='' accepted=()
      save_given
    fi
    given_at=$now
  fi
  [[ $HAS_LABEL == true && ! $given_at < $removed_at ]] || kind='' accepted=()
}

# Whether this run's event is a label that counts.
is_granting() { [[ $LABEL_EVENT == labeled && $kind == findings && $given_at == "$now" ]]; }

how_to_accept() {
  local label="the label '$INPUT_LABEL'" who="someone other than the author" unless state=''
  unless=" The author's own label counts only if the workflow sets 'allow-author-label: true'."
  [[ $INPUT_ALLOW_AUTHOR != true ]] || who="a reviewer or the author" unless=''
  case $HAS_LABEL/$kind in
    true/author) state="The author gave the label, so it accepts nothing. " ;;
    true/) state="There is no record of what the label accepts: its run has not finished, or the cache has dropped it. " ;;
    true/*) state="The label was given on ${given_on:0:10}, and does not cover what is new since. " ;;
  esac
  echo "${state}To accept this after a review, $who adds $label, or removes it and adds it again if it is already there.$unless"
}
