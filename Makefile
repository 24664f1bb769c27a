export CGO_ENABLED := 0

LINT_VERSION := v2.12.2
LINT ?= $(or $(shell command -v golangci-lint),bin/golangci-lint)
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
LISTEN ?= 127.0.0.1:8080
DATA ?= data

# Not ./..., which would walk frontend/node_modules.
PACKAGES := ./api/... ./db/... ./server/... ./e2e/... ./frontend
NPM := npm --prefix frontend
MODULES := frontend/node_modules/.package-lock.json
SPA := frontend/dist/index.html

.PHONY: build run test tools lint generated test-go test-web generate bench clean
.NOTPARALLEL:

## build: the web app and bin/daybreak, which embeds it
build: $(SPA)
	go build -trimpath -ldflags '-X main.version=$(VERSION)' -o bin/daybreak ./server/cmd/daybreak

## run: serve, load the examples and start the example batch
run: build
	@examples/serve bin/daybreak '$(DATA)' '$(LISTEN)'

## test: every check and test
test: tools generated build lint test-go test-web

tools:
	@.ci/install-tools

lint: $(LINT) $(MODULES)
	$(LINT) run $(PACKAGES)
	$(NPM) run lint
	$(NPM) run typecheck

generated: $(MODULES)
	@.ci/check-generated $(MAKE) --no-print-directory generate

test-go:
	.ci/with-postgres go test -trimpath -vet=off $(PACKAGES)

test-web: build
	DAYBREAK_BIN='$(CURDIR)/bin/daybreak' $(NPM) run e2e

## generate: the Go and TypeScript code that follows from openapi.yaml
generate: $(MODULES)
	go generate ./api
	$(NPM) run generate

## bench: measure against the targets; ONLY='chain idle' picks some
bench: build
	DAYBREAK_BIN='$(CURDIR)/bin/daybreak' go run -trimpath ./e2e/bench $(ONLY)

clean:
	rm -rf bin

$(MODULES): frontend/package-lock.json
	$(NPM) ci --no-audit --no-fund

$(SPA): $(MODULES) $(shell find frontend/src frontend/*.html frontend/*.ts frontend/*.json 2>/dev/null)
	$(NPM) run build

bin/golangci-lint:
	GOBIN='$(CURDIR)/bin' go install -trimpath github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
