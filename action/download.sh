#!/usr/bin/env bash
# Gets the release that the Action's ref names. Where there is none, it sets `build-key`.
set -euo pipefail

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }

if [[ -n $INPUT_BINARY ]]; then
  output program "$INPUT_BINARY"
  exit
fi

# shellcheck source=action/token.sh
source "$GITHUB_ACTION_PATH/action/token.sh"
# shellcheck source=action/api.sh
source "$GITHUB_ACTION_PATH/action/api.sh"

# The runner unpacks an action into _actions/OWNER/NAME/REF. That path comes first, since inside
# another action the context names the outer one.
if [[ ${GITHUB_ACTION_PATH//\\//} =~ /_actions/([^/]+/[^/]+)/(.*[^/]) ]]; then
  ACTION_REPOSITORY=${BASH_REMATCH[1]} ACTION_REF=${BASH_REMATCH[2]}
fi

cd "$GITHUB_ACTION_PATH"
tag=v$(sed -n 's/^version = "\([^"]*\)".*/\1/p' Cargo.toml)
home=$GITHUB_SERVER_URL/$ACTION_REPOSITORY
platform=$(echo "$RUNNER_OS-$RUNNER_ARCH" | tr '[:upper:]' '[:lower:]')
archive=riskrank-$platform.tar.gz
name=riskrank
[[ $RUNNER_OS != Windows ]] || name+=.exe
folder=$RUNNER_TEMP/riskrank/bin
mkdir -p "$folder"
output program "$folder/$name"

# The commit that a tag or a branch points at. An annotated tag's comes last.
commit_of() {
  git ls-remote "$home" "refs/heads/$1" "refs/tags/$1" "refs/tags/$1^{}" | tail -n 1 | cut -f 1
}

# The ref is the release's tag, its commit, or another name for that commit.
is_release() {
  [[ -n $ACTION_REPOSITORY && -n $ACTION_REF ]] || return 1
  [[ $ACTION_REF != "$tag" ]] || return 0
  local commit
  commit=$(commit_of "$tag") && [[ -n $commit ]] &&
    [[ $ACTION_REF == "$commit" || $(commit_of "$ACTION_REF") == "$commit" ]]
}

# A private repository gives its release's files only through the API.
download() {
  local options=(--fail --location --retry 3) releases=repos/$ACTION_REPOSITORY/releases id
  curl --silent "${options[@]}" --output "$folder/$1" "$home/releases/download/$tag/$1" && return
  id=$(api "$INPUT_TOKEN" "$releases/tags/$tag" "${options[@]}" |
    jq --exit-status --join-output --arg name "$1" '.assets[] | select(.name == $name) | .id') && [[ -n $id ]] &&
    api "$INPUT_TOKEN" "$releases/assets/$id" "${options[@]}" --header 'Accept: application/octet-stream' --output "$folder/$1"
}

sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi; }

if is_release && download "$archive" && download SHA256SUMS; then
  cd "$folder"
  if ! grep -qxF "$(sha256 <"$archive" | cut -d ' ' -f 1)  $archive" SHA256SUMS; then
    echo "::error title=riskrank::$archive of $tag does not match its checksum"
    exit 2
  fi
  tar -xzf "$archive" "$name"
else
  echo "This ref has no release for $platform, so riskrank is built from source, and cached."
  # Every file counts, by its name too, so that no list of what is compiled in can fall behind.
  files=$(find . \( -name .git -o -path ./target \) -prune -o -type f -print | LC_ALL=C sort)
  sources=$({ echo "$files"; tr '\n' '\0' <<<"$files" | xargs -0 cat; } | sha256)
  output build-key "riskrank-$platform-${ImageOS:-own}-${sources%% *}"
fi
