# Ranks every repository of an organisation each week, with one job summary for each.
# Save it in a private repository. The secret READ_TOKEN needs read access to the contents of the
# others. A matrix has at most 256 jobs.
name: riskrank for the organisation

on:
  schedule:
    - cron: "43 3 * * 1"
  workflow_dispatch:

permissions: {}

jobs:
  prepare:
    runs-on: ubuntu-latest
    outputs:
      repositories: ${{ steps.list.outputs.repositories }}
    steps:
      - id: list
        env:
          GH_TOKEN: ${{ secrets.READ_TOKEN }}
        run: |
          names=$(gh repo list "$GITHUB_REPOSITORY_OWNER" --source --no-archived --limit 256 \
            --json name,isEmpty --jq '[.[] | select(.isEmpty | not) | .name]')
          echo "repositories=$names" >>"$GITHUB_OUTPUT"

  scan:
    needs: prepare
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        repository: ${{ fromJSON(needs.prepare.outputs.repositories) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ github.repository_owner }}/${{ matrix.repository }}
          token: ${{ secrets.READ_TOKEN }}
          persist-credentials: false
          fetch-depth: 0
      # The ranking goes to the job's summary. Alerts would land on the wrong repository.
      - uses: OWNER/riskrank@v0.2.0 # zizmor: ignore[unpinned-uses]
        with:
          command: scan
          upload-sarif: false
