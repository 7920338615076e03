version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable: [depguard, forbidigo, gochecknoinits, lll, misspell, unconvert]
  exclusions:
    rules:
      - {path: _test\.go, linters: [lll]}
  settings:
    lll:
      line-length: 120
    misspell:
      mode: restricted
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print(ln)?)$
          msg: libraries never print, and commands print to their streams
    depguard:
      rules:
        helm:
          files: ["$all", "!**/charts/*.go", "!$test"]
          deny:
            - {pkg: helm.sh/helm, desc: only package charts imports Helm}
        graph:
          files: ["**/stages/*.go", "**/config/**/*.go", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: the graph and the config know no Kubernetes client}
            - {pkg: github.com/stackctl/stackctl/kube, desc: the graph and the config know no Kubernetes client}
        sandbox:
          files: ["$all", "!**/cmd/*.go", "!**/internal/sandbox/**", "!**/test/**", "!$test"]
          deny:
            - {pkg: github.com/stackctl/stackctl/internal/sandbox, desc: only the command layer knows about the sandbox}
            - {pkg: github.com/stackctl/stackctl/internal/standins, desc: only the command layer knows about the stand-ins}
            - {pkg: github.com/stackctl/stackctl/internal/ui, desc: libraries never print}
            - {pkg: github.com/spf13/cobra, desc: only the command layer parses flags}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
