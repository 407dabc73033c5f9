# Save as .github/workflows/riskrank.yml
name: riskrank

on:
  pull_request:
    # The last two let a reviewer's label "security-reviewed" accept the findings, until it is removed.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: ["main"]
  schedule:
    - cron: "17 4 * * 1"

permissions: {}

jobs:
  riskrank:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      # Only for code scanning. The verdict, annotations and summary need neither.
      security-events: write
      actions: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # A check needs one commit. The weekly scan ranks better with history.
          fetch-depth: ${{ github.event_name == 'schedule' && '0' || '1' }}
      # The commit of a release works too, and cannot be moved.
      - uses: OWNER/riskrank@v0.2.0 # zizmor: ignore[unpinned-uses]
        # If you work alone, let your own label count:
        # with:
        #   allow-author-label: true
