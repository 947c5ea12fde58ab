# Only Go and make are needed. Other programs are fetched into a cache on first use.
SHELL = bash
.SHELLFLAGS = -o pipefail -c
FIND = go run ./test/programs/find
CONTROLLER_GEN = go tool -modfile=tools/generate/go.mod controller-gen
VERSION ?= $(shell sed -n 's/^appVersion: //p' deploy/chart/Chart.yaml)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
IMAGE ?= localhost/quietbench
# The nodes' platform, whatever the builder's is.
IMAGE_PLATFORM ?= linux/amd64
BUILDER ?= buildah
# A scheduler that is newer than its cluster schedules nothing, so the plain manifest has the oldest that we support.
OLDEST_KUBERNETES = 1.30.3
OUT = out
# The seed of the property tests. 0 picks a new one each time.
export RAPID_SEED ?= 1
# The linter caches findings with their full paths, so a cache that two checkouts share defeats the exclusions by path.
export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
# Said before anything is compiled.
REQUIRE_ROOT = [ "$$(uname -s) $$(id -u)" = "Linux 0" ] || { echo "The demo starts real nodes, which needs Linux and root."; cat test/demo/own-cluster.txt; exit 1; }

.PHONY: build dist image demo demo-tune test test-race test-oldest test-peers test-kernel test-guards soak lint generate verify record-release bench tunebench

build: ## Build bin/quietbench.
	go build -o bin/quietbench ./cmd/quietbench

dist: ## Make release archives in out/dist.
	deploy/dist.sh $(VERSION) $(PLATFORMS)

image: ## Build the container image. BUILDER=docker and BUILDER=podman work too.
	$(BUILDER) build --platform $(IMAGE_PLATFORM) --build-arg VERSION=$(VERSION) --tag $(IMAGE):$(VERSION) .

demo: ## Start a two-node cluster here and run the examples. Needs Linux and root.
	@$(REQUIRE_ROOT)
	@go run ./test/demo -out "$(OUT)"

demo-tune: ## The same, with the auto-tuner.
	@$(REQUIRE_ROOT)
	@go run ./test/demo -out "$(OUT)" tune

# At most two labs at a time, whatever the cores: the tests on real nodes measure noise.
test: ## Run all tests that this machine can, and name those that it cannot.
	go test -count=1 -p 2 -timeout 25m -json ./... | go run ./test/summary

test-race: ## Run the tests of the concurrent code under the race detector, with the servers built for it.
	go build -race -o bin/quietbench-race ./cmd/quietbench
	QUIETBENCH_BINARY=$(CURDIR)/bin/quietbench-race GORACE=halt_on_error=1 \
		go test -count=1 -race -short -p 2 -timeout 15m -json ./internal/logs/spool ./internal/benchmark/template ./pkg/tuning/agent ./test/integration | go run ./test/summary

test-oldest: ## Run the integration and install tests on the oldest Kubernetes that we support.
	QUIETBENCH_KUBERNETES=$(OLDEST_KUBERNETES) go test -count=1 -p 2 -timeout 25m -json ./test/integration ./test/install | go run ./test/summary

test-peers: ## Test against the real metrics-server, JobSet controller and PostgreSQL, which take minutes to get. Needs root.
	QUIETBENCH_TEST_PEERS=1 go test -count=1 -timeout 60m -run TestPeers -json ./test/e2e | go run ./test/summary

test-kernel: ## Test the agent's pod in a virtual machine. Needs root. RUN=hog/disk picks tests, and KEEP=1 keeps the machine up.
	go test -count=1 -timeout $(if $(KEEP),0,90m) -run 'TestKernel/$(RUN)' -v ./test/kernel -boot $(if $(KEEP),-keep)

test-guards: ## Break the guard of each promise in a copy of the source, and see that the checker notices.
	go test -count=1 -timeout 60m -run EachBrokenGuard -v ./test/faults -break-guards

soak: ## Inject 500 faults while the promises are watched. SEED picks them.
	go test -count=1 -timeout 120m -run TestThePromisesHold -v ./test/faults -faults 500 -seed $(or $(SEED),1)

lint: ## Run go vet, golangci-lint, and the check for statements hidden in an if.
	go vet ./...
	find cmd internal pkg test tools -name '*.go' -not -name 'zz_generated*' | xargs go run ./tools/ifcheck
	"$$($(FIND) golangci-lint)" run ./...

generate: ## Regenerate the deep copies, the CRDs and what is derived from them.
	$(CONTROLLER_GEN) object crd:allowDangerousTypes=true paths=./pkg/api/... output:crd:dir=deploy/crds
	go run ./tools/reference deploy/crds/*.yaml > docs/reference.md
	rm -rf deploy/chart/files/crds && cp -R deploy/crds deploy/chart/files/crds
	{ echo '# Generated from deploy/chart by `make generate`. DO NOT EDIT.'; cat deploy/namespace.yaml; \
		"$$($(FIND) helm)" template quietbench deploy/chart --namespace quietbench-system --kube-version $(OLDEST_KUBERNETES) --no-hooks; } >deploy/quietbench.yaml

GENERATED = pkg/api/v1alpha1/zz_generated.deepcopy.go deploy/crds deploy/chart/files/crds deploy/quietbench.yaml docs/reference.md

# It compares with a copy, not with git, so it also works in a source archive and with uncommitted changes.
verify: ## Fail if anything released is gone or has changed, or if a generated file or go.mod is not current.
	@before=$$(mktemp -d) && trap 'rm -rf "$$before"' EXIT && tar -cf - $(GENERATED) | tar -xf - -C "$$before" && \
		$(MAKE) --no-print-directory generate && go run ./tools/surface check && \
		for path in $(GENERATED); do \
			diff -ru "$$before/$$path" "$$path" || { echo "$$path was not current, and has been regenerated."; exit 1; }; \
		done
	go mod tidy -diff

SOURCE ?= .
record-release: ## Record the checkout in SOURCE as test/releases/NAME, for `make verify` and the upgrade test.
	@[ -n "$(NAME)" ] || { echo "Name the release: make record-release NAME=v0.2.0"; exit 1; }
	go run ./tools/surface record "$(SOURCE)" "$(NAME)"
	go -C "$(SOURCE)" build -o "$(CURDIR)/bin/quietbench-release" ./cmd/quietbench
	QUIETBENCH_BINARY="$(CURDIR)/bin/quietbench-release" go test -count=1 ./test/upgrade -record "$(NAME)"

bench: ## Print every speed figure that the docs quote.
	go test -p 1 -timeout 90m -run '^$$' -bench . -benchtime 1x ./...

TUNEBENCH = go run ./test/tunebench run --trials 30,60 --jobs $(or $(JOBS),$$(getconf _NPROCESSORS_ONLN))
tunebench: build ## Score the tuner on synthetic problems, as docs/tuning.md quotes. JOBS=N runs N tunings at once.
	$(TUNEBENCH) --seeds 10 -- bin/quietbench tune
	$(TUNEBENCH) --seeds 100 --only '^null-' -- bin/quietbench tune
