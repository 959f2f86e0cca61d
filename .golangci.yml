version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, misspell, nolintlint, unconvert]
  settings:
    misspell:
      ignore-rules: [rela]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
