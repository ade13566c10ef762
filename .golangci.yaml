version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, gosec, misspell, nilerr, nolintlint, revive, rowserrcheck, unconvert, unparam]
  settings:
    misspell:
      locale: UK
      mode: restricted
    gosec:
      excludes:
        - G101 # this code masks secrets, so it is full of their names
        - G115 # indexes are int32 by design, and timeline.MaxTasks bounds them
        - G204 # running commands and
        - G304 # opening the files that the user names is the program's job
        - G404 # synthetic data is seeded on purpose
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        source: io\.WriteString\(w,
        linters: [errcheck, gosec]
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
