version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - lll
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    presets:
      - comments
      - std-error-handling
    rules:
      # A test's table keeps each sample on one line.
      - path: _test\.go
        linters: [lll]

  settings:
    forbidigo:
      forbid:
        - pattern: ^(t|b|f|tb)\.Skip(f|Now)?$
          msg: a test fails, rather than skips, when something it needs is missing

    gocognit:
      min-complexity: 20

    lll:
      line-length: 120
      tab-width: 4

    nolintlint:
      require-explanation: true
      require-specific: true

    # Data flows one way: request, page, records, column block, stage, table.
    depguard:
      rules:
        leaves:
          list-mode: lax
          files:
            - "**/internal/charset/**"
            - "**/internal/hclgen/**"
            - "**/internal/jsonpath/**"
            - "**/internal/naming/**"
            - "**/internal/sealed/**"
            - "**/internal/secret/**"
            - "**/internal/spill/**"
            - "**/internal/weburl/**"
            - "!$test"
          deny: &ours
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal
              desc: a package imports only the layers beneath it
        documents:
          list-mode: lax
          files:
            - "**/internal/csvjson/**"
            - "**/internal/jsonvalue/**"
            - "**/internal/record/**"
            - "**/internal/template/**"
            - "**/internal/xmljson/**"
            - "!$test"
          allow:
            - github.com/pagehouse/terraform-provider-pagehouse/internal/charset
            - github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath
            - github.com/pagehouse/terraform-provider-pagehouse/internal/weburl
          deny: *ours
        config:
          list-mode: lax
          files: ["**/internal/config/**", "!$test"]
          allow:
            - github.com/pagehouse/terraform-provider-pagehouse/internal/charset
            - github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath
            - github.com/pagehouse/terraform-provider-pagehouse/internal/naming
            - github.com/pagehouse/terraform-provider-pagehouse/internal/record
            - github.com/pagehouse/terraform-provider-pagehouse/internal/secret
            - github.com/pagehouse/terraform-provider-pagehouse/internal/template
            - github.com/pagehouse/terraform-provider-pagehouse/internal/weburl
          deny: *ours
        on-config:
          list-mode: lax
          files: ["**/internal/condition/**", "**/internal/suggest/**", "!$test"]
          allow:
            - github.com/pagehouse/terraform-provider-pagehouse/internal/config
            - github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen
            - github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath
            - github.com/pagehouse/terraform-provider-pagehouse/internal/jsonvalue
            - github.com/pagehouse/terraform-provider-pagehouse/internal/record
          deny: *ours
        importer:
          list-mode: lax
          files: ["**/internal/importer/**", "!$test"]
          allow:
            - github.com/pagehouse/terraform-provider-pagehouse/internal/config
            - github.com/pagehouse/terraform-provider-pagehouse/internal/hclgen
            - github.com/pagehouse/terraform-provider-pagehouse/internal/importer
            - github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath
            - github.com/pagehouse/terraform-provider-pagehouse/internal/naming
            - github.com/pagehouse/terraform-provider-pagehouse/internal/template
            - github.com/pagehouse/terraform-provider-pagehouse/internal/weburl
          deny: *ours
        warehouse:
          list-mode: lax
          files: ["**/internal/warehouse/**", "!$test"]
          allow:
            - github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath
            - github.com/pagehouse/terraform-provider-pagehouse/internal/record
            - github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse
          deny: *ours
        rest:
          list-mode: lax
          files: ["**/internal/rest/**", "!$test"]
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/importer
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/provider
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/record
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse
        pipeline:
          list-mode: lax
          files: ["**/internal/pipeline/**", "!$test"]
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/importer
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/provider
        provider:
          list-mode: lax
          files: ["**/internal/provider/**", "!$test"]
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/importer
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse
        # Within each of the three engine packages. A name that ends in $ is that package alone.
        rest-transport:
          list-mode: lax
          files: ["**/internal/rest/httpclient/**", "**/internal/rest/request/**", "!$test"]
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest$
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/auth
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/detect
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/format
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/job
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/paging
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/response
        rest-bodies:
          list-mode: lax
          files:
            - "**/internal/rest/detect/**"
            - "**/internal/rest/format/**"
            - "**/internal/rest/response/**"
            - "!$test"
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest$
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/auth
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/job
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/paging
        rest-schemes:
          list-mode: lax
          files:
            - "**/internal/rest/auth/**"
            - "**/internal/rest/job/**"
            - "**/internal/rest/paging/**"
            - "!$test"
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest$
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/auth
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/job
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest/paging
        pipeline-values:
          list-mode: lax
          files: ["**/internal/pipeline/fieldpath/**", "**/internal/pipeline/watermark/**", "!$test"]
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/rest
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse
        pipeline-extract:
          list-mode: lax
          files: ["**/internal/pipeline/extract/**", "!$test"]
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline$
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/convert
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/diff
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/kept
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/moves
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse$
        pipeline-rows:
          list-mode: lax
          files:
            - "**/internal/pipeline/convert/**"
            - "**/internal/pipeline/diff/**"
            - "**/internal/pipeline/kept/**"
            - "**/internal/pipeline/moves/**"
            - "!$test"
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline$
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/diff
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/kept
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/pipeline/moves
        warehouse-sql:
          list-mode: lax
          files: ["**/internal/warehouse/chsql/**", "**/internal/warehouse/schema/**", "!$test"]
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse$
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient
        warehouse-server:
          list-mode: lax
          files: ["**/internal/warehouse/catalog/**", "**/internal/warehouse/chclient/**", "!$test"]
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse$
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/catalog
        scaffolding:
          list-mode: lax
          files: ["$all", "!$test", "!**/tools/**", "!**/internal/localhouse/**"]
          deny:
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/localhouse
              desc: the local ClickHouse is never linked into the provider
            - pkg: github.com/pagehouse/terraform-provider-pagehouse/internal/demoapi
              desc: the demo API is never linked into the provider
        terraform:
          list-mode: lax
          files: ["**/internal/**", "!$test", "!**/internal/provider/**"]
          deny:
            - pkg: github.com/hashicorp/terraform-
              desc: only provider and main.go know Terraform
        drivers:
          list-mode: lax
          files: ["$all", "!$test", "!**/internal/warehouse/chclient/**", "!**/internal/record/**"]
          deny: &drivers
            - pkg: github.com/ClickHouse/
              desc: only chclient talks to ClickHouse
        columns:
          list-mode: lax
          files: ["**/internal/record/**", "!$test"]
          allow:
            - github.com/ClickHouse/ch-go/proto
          deny: *drivers
        database-sql:
          list-mode: lax
          deny:
            - pkg: database/sql$
              desc: it sends a statement again after a lost acknowledgement
        static-binary:
          list-mode: lax
          files: ["$all", "!**/tools/localhouse/**"]
          deny:
            - pkg: github.com/ebitengine/purego
              desc: it makes a binary depend on glibc, and the provider stays static

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/pagehouse/terraform-provider-pagehouse

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
