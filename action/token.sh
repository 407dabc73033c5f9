# shellcheck shell=bash
# Sourced, to let git use the input `token`. It goes in the environment, where no list of processes shows it.

# The empty header drops one that the checkout left: the server refuses two.
header=http.$GITHUB_SERVER_URL/.extraheader
credentials=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\n')
export GIT_TERMINAL_PROMPT=0 GIT_CONFIG_COUNT=3
export GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*'
export GIT_CONFIG_KEY_1=$header GIT_CONFIG_VALUE_1=''
export GIT_CONFIG_KEY_2=$header GIT_CONFIG_VALUE_2="AUTHORIZATION: basic $credentials"
[[ -n $INPUT_TOKEN ]] || GIT_CONFIG_COUNT=1
