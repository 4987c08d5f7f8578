version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Imports point one way, as docs/architecture.md draws it. Tests may import anything.
    depguard:
      rules:
        core:
          files: ["**/internal/core/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
          deny:
            - &others {pkg: github.com/skilltriage/skilltriage, desc: "this import points the wrong way"}
            - {pkg: net/http, desc: "core does no I/O"}
            - {pkg: os/exec, desc: "core does no I/O"}
        api:
          files: ["**/internal/api/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
            - github.com/skilltriage/skilltriage/internal/api
          deny: [*others]
        source:
          files: ["**/internal/source/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
            - github.com/skilltriage/skilltriage/internal/source
          deny: [*others]
        skillhub:
          files: ["**/internal/skillhub/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
            - github.com/skilltriage/skilltriage/internal/skillhub
          deny: [*others]
        cli:
          files: ["**/internal/cli/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
            - github.com/skilltriage/skilltriage/internal/api
            - github.com/skilltriage/skilltriage/internal/source
            - github.com/skilltriage/skilltriage/internal/cli
          deny: [*others]
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
            - github.com/skilltriage/skilltriage/internal/api
            - github.com/skilltriage/skilltriage/internal/store
            - github.com/skilltriage/skilltriage/schema
          deny: [*others]
        ingest:
          files: ["**/internal/ingest/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
            - github.com/skilltriage/skilltriage/internal/api
            - github.com/skilltriage/skilltriage/internal/source
            - github.com/skilltriage/skilltriage/internal/store
          deny: [*others]
        query:
          files: ["**/internal/query/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
            - github.com/skilltriage/skilltriage/internal/api
            - github.com/skilltriage/skilltriage/internal/store
          deny: [*others]
        views:
          files: ["**/internal/views/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
            - github.com/skilltriage/skilltriage/internal/api
            - github.com/skilltriage/skilltriage/static
          deny: [*others]
        web:
          files: ["**/internal/server/web/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
            - github.com/skilltriage/skilltriage/internal/api
            - github.com/skilltriage/skilltriage/internal/source
            - github.com/skilltriage/skilltriage/internal/ingest
            - github.com/skilltriage/skilltriage/internal/query
            - github.com/skilltriage/skilltriage/internal/views
            - github.com/skilltriage/skilltriage/static
          deny: [*others]
        alert:
          files: ["**/internal/server/alert/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltriage/skilltriage/internal/core
            - github.com/skilltriage/skilltriage/internal/api
            - github.com/skilltriage/skilltriage/internal/store
          deny: [*others]
        server:
          files: ["**/internal/server/**", "!$test"]
          deny:
            - {pkg: github.com/skilltriage/skilltriage/internal/cli, desc: "commands are clients of the server"}
            - {pkg: github.com/skilltriage/skilltriage/internal/testkit, desc: "it is for tests"}
  exclusions:
    generated: disable
    rules:
      # Of the code that templ writes, only the imports are ours.
      - path: _templ\.go
        text: ".*"
        linters: [errcheck, gocritic, gofmt, goimports, govet, ineffassign, misspell, revive, staticcheck, unconvert, unparam, unused]
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/skilltriage/skilltriage]
