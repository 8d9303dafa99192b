# One set of flags for every target, so that they share the build cache.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.PHONY: build demo test lint integration

build:
	go build -o bin/skillmend .

demo: build
	bin/skillmend demo

test:
	go test ./...

lint:
	go build ./...
	go vet ./...
	"$$(.ci/tool golangci-lint)" run

integration:
	go test -tags integration -count=1 -timeout 15m -v ./pipeline/internal/integration
