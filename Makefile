# `make` lists the targets; docs/development.md says more.

CARGO ?= cargo
# The same packages in every call, so that dependencies get the same features and are built once.
EVERYTHING := --workspace --locked
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
PROFILE := release
# Runs a command with the installed tools on its PATH.
WITH_TOOLS := $(CURDIR)/e2e/tools/run

# The console's page is bundled here, once for all of Cargo's profiles, unless PENSTOCK_PAGE names another.
PAGE := operator/console/page
NPM := $(WITH_TOOLS) npm --prefix $(PAGE)
PAGE_LIBRARIES := $(PAGE)/node_modules/.package-lock.json
export PENSTOCK_PAGE ?= $(CURDIR)/$(PAGE)/dist

.NOTPARALLEL:
.PHONY: help demo test lint audit unit-test build package test-package images push cluster-up cluster-down e2e chaos bench \
	generate check-generated tools build-tools kubernetes page

help:
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' Makefile | expand -t 18

demo: cluster-up ## start the local cluster, apply an example, show its alerts and the console's address
	@e2e/demo

# On the binaries that the unit tests have built: they check for overflow, and optimising would double the time.
test: PROFILE := dev
test: export PENSTOCK_BIN := $(TARGET)/debug
test: lint unit-test check-generated ## lint, types, unit tests, and a short form of every end-to-end suite
	$(WITH_TOOLS) pytest -m "not full" e2e/rdf e2e/epl e2e/examples e2e/package
	cd e2e && $(WITH_TOOLS) python -m bench --brief
	e2e/run --short

lint: tools page $(PAGE_LIBRARIES) ## formatting, lints and types of Rust, TypeScript, Python, shell and the chart; the dependencies' licences
	@e2e/lint
	$(CARGO) clippy $(EVERYTHING) --all-targets -- --deny warnings

audit: tools ## hold the dependencies against RustSec's advisories, which it downloads
	$(WITH_TOOLS) cargo-deny --locked check advisories

unit-test: tools page $(PAGE_LIBRARIES) ## the unit and integration tests of Rust, TypeScript and Java
	$(CARGO) test $(EVERYTHING)
	$(NPM) test
	element-images/jvm/mvn test

build: build-tools page ## the binaries, in target/release
	$(CARGO) build $(EVERYTHING) --profile $(PROFILE) --lib --bins --examples

page: build-tools $(PENSTOCK_PAGE)/index.html ## the console's page, in operator/console/page/dist

# Folders count too, since that is where a deleted file shows.
$(CURDIR)/$(PAGE)/dist/index.html: $(PAGE_LIBRARIES) $(shell find $(addprefix $(PAGE)/,src public *.html *.js *.json))
	$(NPM) run build -- --logLevel warn

$(PAGE_LIBRARIES): $(PAGE)/package-lock.json
	$(NPM) ci --include=dev --prefer-offline

package: build ## the command line as a tarball, in target/dist
	@deploy/package "$(TARGET)/dist"

test-package: tools build ## install the command line outside the checkout, from the tarball and from git
	$(WITH_TOOLS) pytest e2e/package

images: tools build ## the images of the operator, the console, the standard elements, the connectors, Kafka, Flink and Esper
	@deploy/images/build

push: tools ## publish the images: make images push REGISTRY=HOST/PATH
	@deploy/images/push "$(REGISTRY)"

cluster-up: kubernetes build ## the local cluster, with Kafka, the images and the chart
	@e2e/cluster/up

cluster-down: ## remove the local cluster
	@e2e/cluster/down

e2e: cluster-up ## every end-to-end suite in full, or one: make e2e SUITE=NAME
	e2e/run $(SUITE)

chaos: cluster-up ## the long run under faults
	e2e/run chaos

bench: tools build ## the benchmarks: a table, and e2e/bench.json
	cd e2e && $(WITH_TOOLS) python -m bench $(OPTIONS)

generate: tools build ## CRDs, the chart's catalog, the plain-YAML install, reference docs, the vocabulary
	deploy/generate

check-generated: tools build ## fail if `make generate` would change a file
	deploy/generate --check

tools: ## install what is missing
	@e2e/tools/install

build-tools:
	@e2e/tools/install build

# Apart from cluster-up, so that a machine that cannot run the cluster is told before the long build.
kubernetes: tools
	@e2e/cluster/up --bare
