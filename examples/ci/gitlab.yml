# Add to .gitlab-ci.yml
riskrank:
  image: rust:1
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    RISKRANK_VERSION: v0.2.0
    RISKRANK_HOW_TO_ACCEPT: >-
      After a review, add the label 'riskrank:ID' for each finding, or 'security-reviewed' for the
      whole merge request, and run a new pipeline.
  before_script:
    # Outside the checkout, so that its Cargo settings play no part.
    - (cd / && cargo install --locked --git https://github.com/OWNER/riskrank --tag "$RISKRANK_VERSION")
  script:
    # One label accepts everything. The others each accept the finding that they name.
    - |
      case ",$CI_MERGE_REQUEST_LABELS," in
        *,security-reviewed,*) export RISKRANK_ACCEPT="label 'security-reviewed'" ;;
      esac
      set --
      for id in $(echo "$CI_MERGE_REQUEST_LABELS" | tr , '\n' | sed -En 's/^riskrank:([a-z]+-[0-9a-f]+)$/\1/p'); do
        set -- "$@" "--accept-finding=$id=label 'riskrank:$id'"
      done
    - riskrank check "$@" --also gitlab=gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json

# The widget shows what a merge request's report has and its target's lacks, and shows nothing if the
# target has no report. Every finding of a check is the change's own, so the target's is empty.
riskrank-baseline:
  image: alpine:3
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_STRATEGY: none
  before_script: []
  script:
    - echo '[]' > gl-code-quality-report.json
  artifacts:
    reports:
      codequality: gl-code-quality-report.json
