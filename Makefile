# One set of flags for every target, so that they share the build cache.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

CLI := github.com/skillmend/skillmend/pipeline/cli
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null)
COMMIT := $(shell git rev-parse HEAD 2>/dev/null)
LDFLAGS := -s -w -X $(CLI).linkedVersion=$(VERSION) -X $(CLI).linkedCommit=$(COMMIT)
RELEASE := skillmend_$(VERSION)_$(shell go env GOOS)_$(shell go env GOARCH)
DIST := dist
INTEGRATION := go test -count=1 -v ./pipeline/internal/integration
# These tests each run several nights or analyses, and take five seconds or more.
SLOW := ^($(shell paste -s -d '|' .ci/slow-tests))$$

.PHONY: build demo test test-slow lint integration integration-llm integration-spark integration-platforms bench bench-quality dist

build:
	@echo "Building bin/skillmend. The first build takes a few minutes."
	@go build -ldflags '$(LDFLAGS)' -o bin/skillmend .

demo: build
	bin/skillmend demo

test:
	go test -timeout 20m -skip '$(SLOW)' ./...

test-slow:
	go test -timeout 20m -run '$(SLOW)' ./...

# The linter's cache holds paths, so one that checkouts share gives false findings once another checkout is gone.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint:
	go build ./...
	go vet ./...
	"$$(.ci/tool golangci-lint)" run
	.ci/apidiff

integration:
	$(INTEGRATION) -tags integration -timeout 15m

integration-llm:
	$(INTEGRATION) -tags integration,llm -run LLM -timeout 3h

integration-spark:
	$(INTEGRATION) -tags integration,spark -run Spark -timeout 30m

integration-platforms:
	$(INTEGRATION) -tags integration,platforms -run TracePlatform -timeout 30m

bench: build
	go run ./pipeline/internal/bench $(BENCHFLAGS)

bench-quality: build
	"$$(.ci/tool gepa-python)" -B pipeline/internal/bench/quality/main.py $(BENCHFLAGS)

dist: build
	mkdir -p $(DIST)/$(RELEASE)/completions
	cp -R bin/skillmend LICENSE README.md docs $(DIST)/$(RELEASE)
	for shell in bash zsh fish; do bin/skillmend completion $$shell > $(DIST)/$(RELEASE)/completions/skillmend.$$shell || exit; done
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' . | sort -u | while read -r module dir; do \
		echo "==== $$module"; find "$$dir" -maxdepth 2 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' \) ! -name '*.go' -exec cat {} +; \
	done > $(DIST)/$(RELEASE)/THIRD_PARTY_LICENSES
	tar -C $(DIST) -czf $(DIST)/$(RELEASE).tar.gz $(RELEASE)
	rm -r $(DIST)/$(RELEASE)
	cd $(DIST) && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) $(RELEASE).tar.gz > checksums.txt
