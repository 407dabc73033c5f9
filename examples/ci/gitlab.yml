# Add to .gitlab-ci.yml
riskrank:
  image: rust:1
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    RISKRANK_VERSION: v0.1.0
  before_script:
    # Outside the checkout, so that its Cargo settings play no part.
    - (cd / && cargo install --locked --git https://github.com/OWNER/riskrank --tag "$RISKRANK_VERSION")
  # To accept a reviewed change, run the job again with the variable RISKRANK_ACCEPT set to a reason.
  script:
    - riskrank check --also gitlab=gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
