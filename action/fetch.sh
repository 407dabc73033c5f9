#!/usr/bin/env bash
# Brings what riskrank will ask for into the repository at $1, for the command $2.
set -euo pipefail

# shellcheck source=action/token.sh
source "$GITHUB_ACTION_PATH/action/token.sh"
cd "$1"

# Often most of a repository's bytes, and never read.
media='[.](png|jpe?g|gif|webp|ico|psd|mp[34]|mov|wav|pdf|ttf|otf|woff2?|zip|gz|tgz|jar|war|bin|so|dll|exe)$'
quietly=(--quiet --no-tags --no-recurse-submodules)

# The first option applies only to a shallow clone: a whole one stays whole.
fetch() {
  local options=("${quietly[@]}")
  [[ $(git rev-parse --is-shallow-repository) == false ]] || options+=("$1")
  git fetch "${options[@]}" origin "${@:2}"
}

# Asked without `cat-file`, which in a filtered clone would fetch the commit's whole history.
has_commit() { [ -n "$(git rev-list --missing=allow-any --no-walk "$1" -- 2>/dev/null)" ]; }

fetch_commit() { has_commit "$1" || fetch --depth=1 "$1"; }

# A branch, and commits, each with its history.
fetch_history() { fetch --unshallow "+refs/heads/$1:refs/remotes/origin/$1" "${@:2}"; }

# A sparse or filtered checkout has only the files that are on disk, and so has each later fetch.
fetch_files() {
  [[ $(git config --bool remote.origin.promisor) == true ]] || return 0
  local wanted lacking
  wanted=$(git ls-tree -r "$1" | awk -v media="$media" 'tolower($0) !~ media { print $3 }' | sort -u)
  lacking=$(git rev-list --objects --no-walk --missing=print "$1" | sed -n 's/^?//p' | sort | comm -12 - <(echo "$wanted"))
  [[ -z $lacking ]] ||
    git -c fetch.negotiationAlgorithm=noop fetch "${quietly[@]}" --no-write-fetch-head --stdin origin <<<"$lacking"
}

# Fetches the commits of a check, and sets `head` and the revisions that its base may come from.
fetch_commits() {
  local target merged
  case $GITHUB_EVENT_NAME in
    pull_request*)
      read -r target merged <<<"$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | tr '\n' ' ')"
      if [[ $merged == "$HEAD_SHA" ]]; then
        bases=("$target")
        fetch_commit "$target"
      else
        head=$HEAD_SHA bases=("$BASE_SHA" "origin/$TARGET_BRANCH")
        # The target branch of an old pull request may be gone.
        fetch_history "$TARGET_BRANCH" "$BASE_SHA" "$head" || fetch --unshallow "$BASE_SHA" "$head"
      fi
      ;;
    *)
      [[ $BASE_SHA != *[!0]* ]] || bases=("$BASE_SHA")
      if [[ ${#bases[@]} != 0 && ($GITHUB_EVENT_NAME == merge_group || $GITHUB_REF == "refs/heads/$TARGET_BRANCH") ]]; then
        fetch_commit "$BASE_SHA"
      else
        # Only the history shows what a branch has taken from the default one.
        bases+=("origin/$TARGET_BRANCH")
        fetch_history "$TARGET_BRANCH" "$head"
      fi
      ;;
  esac
}

head=$(git rev-parse --verify --quiet HEAD 2>/dev/null) || exit 0
bases=()
[[ $2 == scan ]] || fetch_commits
fetch_files "$head"
for base in ${bases[@]+"${bases[@]}"}; do
  if has_commit "$base"; then fetch_files "$(git merge-base "$base" "$head" || echo "$base")"; fi
done
