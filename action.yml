name: riskrank
description: Says whether a pull request needs a security review, and what to read first
branding:
  icon: shield
  color: orange

inputs:
  command:
    description: "`check`, `scan`, or `auto`: a scan on a schedule or a manual run, else a check"
    default: auto
  path:
    description: The repository, or a folder in it
    default: .
  fail-on:
    description: >-
      `added`, `touched` or `never`. The default is the base's riskrank.toml, or else `added`, on a
      pull request, and `never` on a push or in a merge queue
    default: ""
  threshold:
    description: The score from which a file is high-risk. The default is the config's, or else 95
    default: ""
  config:
    description: An organisation's settings. Keep the file where a pull request cannot change it
    default: ""
  accept-label:
    description: The label that accepts a pull request's findings, as they are when it is given
    default: security-reviewed
  allow-author-label:
    description: Whether the label counts when the pull request's own author gives it
    default: "false"
  upload-sarif:
    description: Whether to upload the findings of a pull request or a scan to code scanning, where that is available
    default: "true"
  category:
    description: Code scanning's category, to which `/check` or `/scan` is added
    default: riskrank
  binary:
    description: A riskrank program to use, instead of this Action's own release
    default: ""
  token:
    description: >-
      Fetches the base commit, the files that the checkout lacks, and the release of a private copy of
      this Action. The upload always uses the job's own token
    default: ${{ github.token }}

outputs:
  verdict:
    description: "`passed`, `accepted` or `failed`; `scanned` or `empty` for a scan; else `error`"
    value: ${{ steps.run.outputs.verdict }}
  added:
    description: The number of files to which the change clearly adds risk
    value: ${{ steps.run.outputs.added }}
  touched:
    description: The number of other files that are worth a security review
    value: ${{ steps.run.outputs.touched }}
  json-file:
    description: The check's report as JSON
    value: ${{ steps.run.outputs.json-file }}
  sarif-file:
    description: The findings as SARIF
    value: ${{ steps.run.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Get riskrank
      id: release
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_TOKEN: ${{ inputs.token }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/action/download.sh"

    - name: Restore an earlier build
      id: restore
      if: steps.release.outputs.build-key != ''
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.release.outputs.program }}
        key: ${{ steps.release.outputs.build-key }}

    - name: Build riskrank
      id: build
      if: steps.release.outputs.build-key != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      # From the Action's own folder, so that the checkout's Cargo settings play no part.
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --force --path . --root "$RUNNER_TEMP/riskrank" --target-dir "$RUNNER_TEMP/riskrank-build"

    # Saved now, since a cache's usual step at the end is skipped when the gate fails.
    - name: Keep the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.release.outputs.program }}
        key: ${{ steps.release.outputs.build-key }}

    - name: Name the label's records
      id: records
      if: >-
        inputs.accept-label != '' && github.event.pull_request &&
        (contains(github.event.pull_request.labels.*.name, inputs.accept-label) || github.event.label.name == inputs.accept-label)
      shell: bash
      env:
        NUMBER: ${{ github.event.pull_request.number }}
        SCOPE: |
          ${{ inputs.accept-label }}
          ${{ inputs.allow-author-label }}
          ${{ inputs.path }}
          ${{ inputs.config }}
          ${{ inputs.fail-on }}
          ${{ inputs.threshold }}
          ${{ inputs.category }}
      run: bash "$GITHUB_ACTION_PATH/action/records.sh"

    - name: Restore what the label accepted
      if: steps.records.outputs.prefix != ''
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/riskrank-given
        key: ${{ steps.records.outputs.prefix }}-given-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.records.outputs.prefix }}-given-

    # Second, because the cache first drops what was used longest ago, and this must outlast the other.
    - name: Restore the label's last removal
      if: steps.records.outputs.prefix != ''
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/riskrank-removed
        key: ${{ steps.records.outputs.prefix }}-removed-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.records.outputs.prefix }}-removed-

    - name: Run riskrank
      id: run
      shell: bash
      env:
        PROGRAM: ${{ steps.release.outputs.program }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_LABEL: ${{ inputs.accept-label }}
        INPUT_ALLOW_AUTHOR: ${{ inputs.allow-author-label }}
        INPUT_UPLOAD: ${{ inputs.upload-sarif }}
        INPUT_TOKEN: ${{ inputs.token }}
        JOB_TOKEN: ${{ github.token }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        BASE_SHA: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        TARGET_BRANCH: ${{ github.event.pull_request.base.ref || github.event.repository.default_branch }}
        IS_PRIVATE: ${{ github.event.repository.private }}
        HAS_LABEL: ${{ contains(github.event.pull_request.labels.*.name, inputs.accept-label) }}
        LABEL_EVENT: ${{ github.event.label.name == inputs.accept-label && github.event.action || '' }}
        EVENT_TIME: ${{ github.event.pull_request.updated_at }}
        AUTHOR: ${{ github.event.pull_request.user.login }}
        SENDER: ${{ github.event.sender.login }}
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"

    - name: Keep the label's record
      if: steps.run.outputs.record != ''
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/riskrank-${{ steps.run.outputs.record }}
        key: ${{ steps.records.outputs.prefix }}-${{ steps.run.outputs.record }}-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Upload to code scanning
      if: steps.run.outputs.upload-file != ''
      uses: github/codeql-action/upload-sarif@ff2f1c621b7f889edc0d3c761ac2e6a3f8cdb0dd # v4.37.7
      continue-on-error: true
      with:
        sarif_file: ${{ steps.run.outputs.upload-file }}
        category: ${{ inputs.category }}/${{ steps.run.outputs.command }}
        checkout_path: ${{ steps.run.outputs.root }}

    # Code scanning wants every category of the default branch from a pull request too.
    - name: Upload an empty scan
      if: steps.run.outputs.empty-scan-file != ''
      uses: github/codeql-action/upload-sarif@ff2f1c621b7f889edc0d3c761ac2e6a3f8cdb0dd # v4.37.7
      continue-on-error: true
      with:
        sarif_file: ${{ steps.run.outputs.empty-scan-file }}
        category: ${{ inputs.category }}/scan
        checkout_path: ${{ steps.run.outputs.root }}

    - name: Give the verdict
      shell: bash
      env:
        STATUS: ${{ steps.run.outputs.status }}
      run: exit "${STATUS:-2}"
