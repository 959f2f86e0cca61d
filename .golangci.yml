version: "2"
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, misspell, nolintlint, unconvert]
  settings:
    # The direction of imports: a folder may import only the parts of Ferry that its rule allows.
    depguard:
      rules:
        front:
          files: ["**/internal/front/**", "!$test"]
          list-mode: lax
          allow:
            - ferry/internal/front
            - ferry/internal/tools
            - ferry/internal/core
            - ferry/internal/device
            - ferry/internal/host
          deny:
            - {pkg: ferry/, desc: a front knows neither the compiler nor the command line}
        tools:
          files: ["**/internal/tools/**", "!$test"]
          list-mode: lax
          allow:
            - ferry/internal/tools
            - ferry/internal/core
            - ferry/internal/device
            - ferry/internal/host
          deny:
            - {pkg: ferry/, desc: a tool serves every front and knows none}
        core:
          files: ["**/internal/core/**", "!$test"]
          list-mode: lax
          allow:
            - ferry/internal/core
            - ferry/internal/device
            - ferry/internal/host
          deny:
            - {pkg: ferry/, desc: the core knows only devices and the host}
        device:
          files: ["**/internal/device/**", "!$test"]
          list-mode: lax
          allow:
            - ferry/internal/device
            - ferry/internal/core/addr
            - ferry/internal/core/memory
            - ferry/internal/core/request
            - ferry/internal/host
          deny:
            - {pkg: ferry/, desc: a back end is below constructs and mappings}
        host:
          files: ["**/internal/host/**", "!$test"]
          list-mode: lax
          allow:
            - ferry/internal/host
            - ferry/internal/core/addr
          deny:
            - {pkg: ferry/, desc: the host is below the runtime}
        compiler:
          files: ["**/internal/compiler/**", "!$test"]
          list-mode: lax
          allow:
            - ferry/devicelib
            - ferry/internal/compiler
            - ferry/internal/host/installation
          deny:
            - {pkg: ferry/, desc: the compiler knows nothing of the runtime}
        crypto:
          files: ["**/internal/**", "**/cmd/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: crypto/, desc: it takes 32 MiB of address space in every program that loads Ferry}
        cli:
          files: [$all, "!**/internal/cli/**", "!**/cmd/ferry/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: ferry/internal/cli, desc: only cmd/ferry imports the command line}
    misspell:
      ignore-rules: [rela]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
