version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - funlen
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    funlen:
      lines: 70
      statements: 45
    gocognit:
      min-complexity: 20
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Tables make tests long without making them hard to follow.
      - path: _test\.go
        linters: [funlen]
      # Gomega's matchers are made to be read without a prefix.
      - path: _test\.go
        linters: [revive]
        text: dot-imports
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [mcremediation.io/operator]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
