# Every target does its own set-up. Go builds, and npm fetches the ClickHouse engine on first use.
export CGO_ENABLED = 0

BIN     = bin/skilltriage
PREFIX ?= $(HOME)/.local
RUNS   ?= 144000
KILLS  ?= 200
VERSION = $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
DIST    = skilltriage-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

.PHONY: build local demo run browser test race soak lint generate generated bench conformance dist install clean

build:
	go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o $(BIN) ./cmd/web

local: build
	$(BIN) local

demo: build
	$(BIN) demo

run: build
	$(BIN) serve --data data

# Installs Chromium from the system's packages, unless a Chrome or Chromium is there or CHROME_PATH names one.
browser:
	@go run ./internal/testkit/browsertest/setup

test: browser
	go test -timeout 30m ./...

# The tests of the server, whose goroutines share state, under the race detector. It needs a C compiler.
race:
	CGO_ENABLED=1 go test -race -timeout 50m ./internal/ingest/... ./internal/store/... ./internal/query/... ./internal/server/... ./internal/core/safe

soak:
	go test ./cmd/web -run Soak -v -timeout 0 -kills $(KILLS) $(SOAK_FLAGS)

lint:
	go vet ./...
	go tool -modfile=tools/go.mod golangci-lint run

generate:
	go tool templ generate -path internal/views

# Fails if the committed templ output is not what the templates give.
generated:
	go tool templ generate -path internal/views -check

bench: build
	go run ./bench --binary $(BIN) --runs $(RUNS) $(BENCH_FLAGS)

# Plays scenarios in the real runtimes, which npm installs. It needs Linux, ripgrep and Node.js 22.19.
conformance: build
	go run ./conformance --binary $(BIN) $(CONFORMANCE_FLAGS)

# The archive needs neither Go nor npm: the binary finds the engine beside itself.
dist: build
	rm -rf dist/$(DIST) && mkdir -p dist/$(DIST)
	cp -R $(BIN) "$$($(BIN) engine)" README.md CHANGELOG.md docs dist/$(DIST)/
	tools/licences.sh dist/$(DIST)/licences
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)
	rm -rf dist/$(DIST)

install: build
	install -d '$(PREFIX)/bin'
	install $(BIN) '$(PREFIX)/bin/skilltriage'

clean:
	rm -rf bin dist
