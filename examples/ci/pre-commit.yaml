# Add to .pre-commit-config.yaml
repos:
  - repo: https://github.com/OWNER/riskrank
    rev: v0.2.0
    hooks:
      # `riskrank-system` uses an installed riskrank instead of building one.
      - id: riskrank
