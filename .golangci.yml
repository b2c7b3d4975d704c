version: "2"

run:
  build-tags: [editors, servers, conformance, model, limits, soak, replay, released, runners, questions, docsets]
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
  settings:
    revive:
      enable-default-rules: true
      rules:
        # Handlers are methods of a view, so their context comes second.
        - name: context-as-argument
          disabled: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [squadls]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
