# shellcheck shell=bash
# Sourced, to ask GitHub's API. The token goes through a pipe, where no list of processes shows it.

# api TOKEN PATH [CURL'S OPTIONS]
api() {
  printf 'Authorization: Bearer %s' "$1" | curl --silent --header @- "${@:3}" "$GITHUB_API_URL/$2"
}
