#!/usr/bin/env bash
# Brings the commits that `riskrank check` will ask for into the repository at $1.
set -euo pipefail

# The empty header drops one that the checkout left: the server refuses two.
header=http.$GITHUB_SERVER_URL/.extraheader
credentials=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\n')
export GIT_TERMINAL_PROMPT=0 GIT_CONFIG_COUNT=3
export GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*'
export GIT_CONFIG_KEY_1=$header GIT_CONFIG_VALUE_1=''
export GIT_CONFIG_KEY_2=$header GIT_CONFIG_VALUE_2="AUTHORIZATION: basic $credentials"
[[ -n $INPUT_TOKEN ]] || GIT_CONFIG_COUNT=1
cd "$1"

# The first option applies only to a shallow clone: a whole one stays whole.
fetch() {
  local options=(--quiet --no-tags --no-recurse-submodules)
  [[ $(git rev-parse --is-shallow-repository) == false ]] || options+=("$1")
  git fetch "${options[@]}" origin "${@:2}"
}

fetch_commit() { git cat-file -e "$1" 2>/dev/null || fetch --depth=1 "$1"; }

fetch_branches() {
  fetch --unshallow "$(git rev-parse HEAD)" "+refs/heads/$DEFAULT_BRANCH:refs/remotes/origin/$DEFAULT_BRANCH"
}

case $GITHUB_EVENT_NAME in
  pull_request*)
    parents=$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | tr '\n' ' ')
    read -r target merged <<<"$parents"
    if [[ $merged == "$HEAD_SHA" ]]; then fetch_commit "$target"; else fetch --unshallow "$BASE_SHA" "$HEAD_SHA"; fi
    ;;
  merge_group) fetch_commit "$BASE_SHA" ;;
  push)
    if [[ $BASE_SHA == *[!0]* && ($IS_FORCED != true || $GITHUB_REF == "refs/heads/$DEFAULT_BRANCH") ]]; then
      fetch_commit "$BASE_SHA"
    else
      fetch_branches
    fi
    ;;
  *) fetch_branches ;;
esac
