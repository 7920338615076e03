KUBERNETES ?= 1.34.3
VERSION    ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

TOOLS   := $(CURDIR)/.tools
LDFLAGS := -s -w -X github.com/stackctl/stackctl/cmd.release=$(VERSION)
GO_TEST := go test -trimpath -vet=off -ldflags='-s -w' -count=1

export CGO_ENABLED := 0
export PATH := $(TOOLS)/kubernetes-$(KUBERNETES)/bin:$(TOOLS)/helm3/bin:$(TOOLS)/helm4/bin:$(TOOLS)/peers/bin:$(PATH)

# $(call conda,FOLDER,PACKAGES) installs from conda-forge into .tools/FOLDER, once.
conda = [ -e $(TOOLS)/$(1)/.complete ] || { micromamba create -q -y -p $(TOOLS)/$(1) --override-channels -c conda-forge $(2) && touch $(TOOLS)/$(1)/.complete; }

.NOTPARALLEL:
.PHONY: build help tools peers demo test test-race lint dist clean

build: ## Build bin/stackctl
	go build -trimpath -ldflags='$(LDFLAGS)' -o bin/stackctl ./cmd/stackctl

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16

tools: ## Find or install the Kubernetes programs that the sandbox runs, and Helm 3 and 4 for the tests
	@if [ -x "$$KUBEBUILDER_ASSETS/kube-apiserver" ]; then :; \
	elif command -v micromamba >/dev/null; then $(call conda,kubernetes-$(KUBERNETES),kubernetes-server=$(KUBERNETES)); \
	elif ! command -v kube-apiserver >/dev/null; then \
		echo "The sandbox needs kube-apiserver, kube-controller-manager and kube-scheduler." >&2; \
		echo "Install micromamba, which lets make get them from conda-forge, or put them on PATH or in KUBEBUILDER_ASSETS." >&2; \
		exit 1; \
	fi
	@if command -v micromamba >/dev/null; then \
		{ $(call conda,helm3,kubernetes-helm=3.19); } && { $(call conda,helm4,kubernetes-helm=4.2); } && \
		ln -sf helm $(TOOLS)/helm4/bin/helm4 || echo "Helm could not be installed: test/helm will be skipped." >&2; \
	fi

peers: ## Install helm and helmfile, which the upstream tests and the benchmark compare with
	@command -v helm >/dev/null && command -v helmfile >/dev/null || $(call conda,peers,kubernetes-helm=3.19 helmfile=1.5.2)

demo: tools build ## Install the whole catalogue on a throw-away sandbox
	@if bin/stackctl fetch --check >/dev/null 2>&1; then echo "Using the upstream charts in the cache."; \
	else echo "The upstream charts are not in the cache (stackctl fetch gets them)."; charts=--stand-ins; fi; \
	bin/stackctl up --sandbox -f examples/demo.yaml $$charts

test: tools ## Run the tests that need no upstream source
	$(GO_TEST) -p 2 -parallel 4 -timeout 20m ./...
	CGO_ENABLED=1 $(GO_TEST) -race ./stages ./kube
	CGO_ENABLED=1 $(GO_TEST) -race -run 'TestManifestsAndOwnership|TestAChartThroughItsChanges' ./test/e2e

TAGS := upstream,services,openapi,node,soak,bench,cloud
lint: ## Run golangci-lint and go vet on all code, tests too
	@command -v golangci-lint >/dev/null || $(call conda,lint,golangci-lint=2.12.2)
	PATH="$$PATH:$(TOOLS)/lint/bin" GOFLAGS="$$(go env GOFLAGS) -trimpath" golangci-lint run --build-tags $(TAGS) ./...
	go vet -trimpath -tags $(TAGS) ./...

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
dist: ## Build static binaries and their checksums in dist/
	rm -rf dist
	for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -trimpath -ldflags='$(LDFLAGS)' \
			-o dist/stackctl-$${platform%/*}-$${platform#*/} ./cmd/stackctl || exit; \
	done
	cd dist && shasum -a 256 stackctl-* > SHA256SUMS

clean: ## Remove what make has built or installed
	rm -rf bin dist $(TOOLS)

include make/*.mk
