# Only Go and make are needed. Other programs are fetched into a cache on first use.
SHELL = bash
.SHELLFLAGS = -o pipefail -c
FIND = go run ./test/programs/find
CONTROLLER_GEN = go tool -modfile=tools/generate/go.mod controller-gen
# Said before anything is compiled.
REQUIRE_ROOT = [ "$$(uname -s) $$(id -u)" = "Linux 0" ] || { echo "The demo starts real nodes, which needs Linux and root."; cat test/demo/own-cluster.txt; exit 1; }

.PHONY: build demo demo-tune test test-race test-peers soak lint generate verify bench

build: ## Build bin/quietbench.
	go build -o bin/quietbench ./cmd/quietbench

demo: ## Start a two-node cluster here and run the examples. Needs Linux and root.
	@$(REQUIRE_ROOT)
	@go run ./test/demo

demo-tune: ## The same, with the auto-tuner.
	@$(REQUIRE_ROOT)
	@go run ./test/demo tune

# One package at a time, because the tests on real nodes measure noise.
test: ## Run all tests that this machine can, and name those that it cannot.
	go test -count=1 -p 1 -timeout 25m -json ./... | go run ./test/summary

test-race: ## Run the tests of the concurrent code under the race detector, with the servers built for it.
	go build -race -o bin/quietbench-race ./cmd/quietbench
	QUIETBENCH_BINARY=$(CURDIR)/bin/quietbench-race GORACE=halt_on_error=1 \
		go test -count=1 -race -short -p 1 -timeout 15m -json ./internal/podlog ./internal/render ./pkg/tuning/agent ./test/integration | go run ./test/summary

test-peers: ## Test against the real metrics-server and JobSet controller, which take minutes to compile. Needs root.
	QUIETBENCH_TEST_PEERS=1 go test -count=1 -timeout 60m -run TestPeers -json ./test/e2e | go run ./test/summary

soak: ## Inject 500 faults while the promises are watched. SEED picks them.
	go test -count=1 -timeout 120m -run TestThePromisesHold -v ./test/faults -faults 500 -seed $(or $(SEED),1)

lint: ## Run go vet and golangci-lint.
	go vet ./...
	"$$($(FIND) golangci-lint)" run ./...

generate: ## Regenerate the deep copies, the CRDs and what is derived from them.
	$(CONTROLLER_GEN) object crd:allowDangerousTypes=true paths=./pkg/api/... output:crd:dir=deploy/crds
	go run ./tools/reference deploy/crds/*.yaml > docs/reference.md

verify: generate ## Fail if a generated file or go.mod is not current.
	go mod tidy -diff
	git diff --exit-code

bench: ## Print every speed figure that the docs quote.
	go test -p 1 -timeout 90m -run '^$$' -bench . -benchtime 1x ./...
