version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # The directions of imports, as each folder's doc.go states them.
    depguard:
      rules:
        kube:
          list-mode: lax
          files: ["**/internal/kube/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/internal/kube
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see internal/kube/doc.go}
        node:
          list-mode: lax
          files: ["**/internal/node/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/internal/node
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see internal/node/doc.go}
        logs:
          list-mode: lax
          files: ["**/internal/logs/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/internal/logs
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see internal/logs/doc.go}
        results:
          list-mode: lax
          files: ["**/internal/results/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/internal/logs/parse
            - github.com/quietbench/quietbench/internal/results
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see internal/results/doc.go}
        pool:
          list-mode: lax
          files: ["**/internal/pool/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/pkg/config
            - github.com/quietbench/quietbench/internal/kube
            - github.com/quietbench/quietbench/internal/node
            - github.com/quietbench/quietbench/internal/pool
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see internal/pool/doc.go}
        benchmark:
          list-mode: lax
          files: ["**/internal/benchmark/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/pkg/tuning/optimizer
            - github.com/quietbench/quietbench/internal/benchmark
            - github.com/quietbench/quietbench/internal/logs/parse
            - github.com/quietbench/quietbench/internal/node
            - github.com/quietbench/quietbench/internal/pool
            - github.com/quietbench/quietbench/internal/results
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see internal/benchmark/doc.go}
        cli:
          list-mode: lax
          files: ["**/internal/cli/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/pkg/config
            - github.com/quietbench/quietbench/pkg/tuning/optimizer
            - github.com/quietbench/quietbench/internal/benchmark
            - github.com/quietbench/quietbench/internal/cli
            - github.com/quietbench/quietbench/internal/kube
            - github.com/quietbench/quietbench/internal/logs
            - github.com/quietbench/quietbench/internal/node
            - github.com/quietbench/quietbench/internal/pool
            - github.com/quietbench/quietbench/internal/results
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see internal/cli/doc.go}
        admin:
          list-mode: lax
          files: ["**/internal/admin/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/internal/admin
            - github.com/quietbench/quietbench/internal/benchmark/workload
            - github.com/quietbench/quietbench/internal/cli/manifest
            - github.com/quietbench/quietbench/internal/kube
            - github.com/quietbench/quietbench/internal/pool
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see internal/admin/doc.go}
        extender:
          list-mode: lax
          files: ["**/pkg/extender/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/pkg/config
            - github.com/quietbench/quietbench/pkg/extender
            - github.com/quietbench/quietbench/internal/kube
            - github.com/quietbench/quietbench/internal/node
            - github.com/quietbench/quietbench/internal/pool
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see docs/architecture.md}
        planner:
          list-mode: lax
          files: ["**/pkg/planner/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/pkg/config
            - github.com/quietbench/quietbench/pkg/planner
            - github.com/quietbench/quietbench/pkg/tuning/optimizer
            - github.com/quietbench/quietbench/internal/benchmark
            - github.com/quietbench/quietbench/internal/kube
            - github.com/quietbench/quietbench/internal/logs
            - github.com/quietbench/quietbench/internal/node
            - github.com/quietbench/quietbench/internal/pool
            - github.com/quietbench/quietbench/internal/results
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see docs/architecture.md}
        tuning:
          list-mode: lax
          files: ["**/pkg/tuning/**", "!$test"]
          allow:
            - github.com/quietbench/quietbench/pkg/api
            - github.com/quietbench/quietbench/pkg/config
            - github.com/quietbench/quietbench/pkg/tuning
            - github.com/quietbench/quietbench/internal/kube
            - github.com/quietbench/quietbench/internal/node
            - github.com/quietbench/quietbench/internal/pool/benchnode
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: see docs/architecture.md}
        api:
          files: ["**/pkg/api/**", "**/pkg/config/**"]
          deny:
            - {pkg: github.com/quietbench/quietbench/, desc: everything else imports these}
        pure:
          list-mode: lax
          files:
            - "**/internal/benchmark/**"
            - "**/internal/logs/parse/**"
            - "**/internal/node/**"
            - "**/internal/pool/**"
            - "**/internal/results/**"
            - "**/pkg/tuning/optimizer/**"
            - "!**/internal/benchmark/planinput/**"
            - "!**/internal/node/cgroup/**"
            - "!**/internal/node/noise/**"
            - "!**/internal/node/usage/**"
            - "!**/internal/pool/cache/**"
            - "!$test"
          # These two are data and a parser, and reach no cluster.
          allow: [k8s.io/client-go/kubernetes/scheme, k8s.io/client-go/util/jsonpath]
          deny:
            - {pkg: os, desc: &pure "a pure package has no client, no clock and no files"}
            - {pkg: net/http, desc: *pure}
            - {pkg: k8s.io/client-go, desc: *pure}
            - {pkg: k8s.io/utils/clock, desc: *pure}
            - {pkg: sigs.k8s.io/controller-runtime, desc: *pure}
            - {pkg: github.com/quietbench/quietbench/internal/benchmark/planinput, desc: *pure}
            - {pkg: github.com/quietbench/quietbench/internal/kube, desc: *pure}
            - {pkg: github.com/quietbench/quietbench/internal/node/cgroup, desc: *pure}
            - {pkg: github.com/quietbench/quietbench/internal/node/noise, desc: *pure}
            - {pkg: github.com/quietbench/quietbench/internal/node/usage, desc: *pure}
            - {pkg: github.com/quietbench/quietbench/internal/pool/cache, desc: *pure}
    forbidigo:
      forbid:
        - {pattern: '^time\.(Now|Since|Until)$', msg: take the time or a clock as an argument}
        - {pattern: '^lo\.UniqMap$', msg: 'its order is random: use lo.Uniq and lo.Map'}
    lll:
      line-length: 120
    misspell:
      ignore-rules: [nto]
  exclusions:
    generated: strict
    presets: [comments, std-error-handling]
    rules:
      # Only commands, tests, and code that waits for a real stream read the real clock.
      - {linters: [forbidigo], path: '^(cmd|test|internal/(admin|cli|logs/spool))/|_test\.go$'}
      # A row of a test's table reads best on one line, and a marker cannot be continued on the next.
      - {linters: [lll], path: '_test\.go$'}
      - {linters: [lll], source: '^\s*// \+kubebuilder'}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/quietbench/quietbench]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
