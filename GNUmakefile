BINARY := terraform-provider-pagehouse
# Terraform picks no pre-release unless asked for it by name, so the version is always a plain one.
VERSION ?= $(or $(patsubst v%,%,$(shell git describe --tags --abbrev=0 --match 'v[0-9]*' --exclude '*-*' 2>/dev/null)),0.2.0)
PLUGINS ?= $(HOME)/.terraform.d/plugins
PLATFORM = $(shell go env GOOS)_$(shell go env GOARCH)
EXE = $(shell go env GOEXE)

ENGINE := /internal/(jsonpath|xmljson|rest|record|spill|warehouse|pipeline)(/|$$)
# Go's cache cannot see which Terraform or ClickHouse is on PATH. A first run also waits for downloads and builds.
# Most tests wait for a server, so more run at once than there are cores.
TESTFLAGS ?= -count=1 -timeout 20m -parallel 4
# How long make fuzz runs each target.
FUZZTIME ?= 10s

# The workloads that make profile runs.
PROFILED := inferred,xml,wide,parents,many,bulk-pages,everyday,csv

export CGO_ENABLED := 0
export CHECKPOINT_DISABLE := 1

# With default.pgo, Go compiles every package a second time, which is worth it only where speed counts.
test race faults lint docs demo: export GOFLAGS := $(shell go env GOFLAGS) -pgo=off

.PHONY: build install demo test race faults fuzz lint docs bench profile

build:
	go build -ldflags '-X main.version=$(VERSION)' -o $(BINARY)$(EXE) .

# Terraform and OpenTofu each read pagehouse/pagehouse as an address on their own registry.
install: build
	@for host in registry.terraform.io registry.opentofu.org; do \
		dir="$(PLUGINS)/$$host/pagehouse/pagehouse/$(VERSION)/$(PLATFORM)"; \
		mkdir -p "$$dir" && install $(BINARY)$(EXE) "$$dir/$(BINARY)_v$(VERSION)$(EXE)" || exit; \
	done
	@echo 'Installed pagehouse/pagehouse $(VERSION) under $(PLUGINS).'
	@echo 'Where an earlier build is in use, delete .terraform.lock.hcl and run terraform init again.'

demo:
	@go run ./tools/demo

# -short skips no test. It strikes at fewer moments of a run, and tries each model of a mode over one protocol.
test:
	go test -short $(TESTFLAGS) ./...

# The race detector needs a C compiler.
race:
	CGO_ENABLED=1 go test -race $(TESTFLAGS) $$(go list ./... | grep -E '$(ENGINE)')

# The other targets strike at a sample of a run's moments, and this at all of them.
faults:
	go test $(TESTFLAGS) ./internal/pipeline -run 'EachStatement|Dies|Stalled|OthersDo|AnotherClient' -timeout 60m -fault-step 1

# go test fuzzes one target at a time. It saves an input that fails under the package's testdata, which makes it a test.
fuzz:
	@failed=; \
	for found in $$(grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' internal | sed 's/:func /:/' | sort); do \
		package=./$$(dirname "$${found%:*}"); target=$${found#*:}; \
		echo "== $$package $$target"; \
		go test "$$package" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || failed="$$failed $$package:$$target"; \
	done; \
	[ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }

lint:
	go vet ./...
	"$$(.ci/tool golangci-lint)" run ./...
	"$$(.ci/tool shellcheck)" $$(git grep -lE '^#!.*\b(ba)?sh$$')
	"$$(.ci/tool actionlint)" -shellcheck "$$(.ci/tool shellcheck)" .github/workflows/*.yml examples/github-actions/*.yml
	"$$(.ci/tool terraform)" fmt -check -diff -recursive examples

docs:
	tools/docs/generate

# For example: make bench ARGS='-only main,xml -rounds 5'
bench:
	@go run ./tools/bench $(ARGS)

# Renews default.pgo, by which go build optimises the provider's hot paths.
profile:
	@profiles=$$(mktemp -d) && trap 'rm -rf "$$profiles"' EXIT && \
	go run ./tools/bench -profiles "$$profiles" -rounds 1 -only $(PROFILED) && \
	go tool pprof -proto "$$profiles"/*.pprof >"$$profiles/merged" && mv "$$profiles/merged" default.pgo
