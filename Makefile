# `make help` lists the targets.
TAPSWARM := target/release/tapswarm
DEMO := target/demo/tapswarm
TOOLS := .tools/bin
TRAINING_PYTHON := .tools/training/bin/python
# The JDK that scripts/tools.sh found, and a runtime for JVM phones inside the checkout.
WITH_JVM := JAVA_HOME="$(CURDIR)/.tools/jdk" TAPSWARM_JVM_HOME="$(CURDIR)/.tools/jvm"
# Tests of other people's data run only where it is at hand.
WITH_CORPUS := $(if $(TAPSWARM_CORPUS),--include-ignored)
ifdef TAPSWARM_CORPUS
override TAPSWARM_CORPUS := $(abspath $(TAPSWARM_CORPUS))
export TAPSWARM_CORPUS
endif

.PHONY: help build demo-build package jdk jvm samples demo demo-model fleet tools test lint format fuzz bench soak

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile

build: ## builds the binary, as target/release/tapswarm
	cargo build --release --locked --package tapswarm

# Quick to build, and without the parts that only a fleet needs.
demo-build:
	cargo build --profile demo --locked --package tapswarm --no-default-features

package: build ## packs the binary and the files that ship with it into an archive in dist/
	scripts/package.sh $(TAPSWARM) dist

jdk:
	scripts/tools.sh jvm

jvm: build jdk ## sets up the runtime for JVM phones, in .tools/jvm
	$(WITH_JVM) $(TAPSWARM) jvm fetch

samples: jdk ## builds the sample apps, as .tools/samples/NAME.apk; APPS=views picks some
	python3 -m scripts.samples $(APPS)

# The demos' apps have planted crashes, so status 1 is the right one.
demo: demo-build jdk ## explores a real APK with no phone, and writes the report to results/demo
	$(WITH_JVM) $(DEMO) jvm fetch
	python3 -m scripts.samples views
	rm -rf results/demo
	$(WITH_JVM) $(DEMO) run samples/views/campaign.toml --out results/demo; test $$? -eq 1

demo-model: demo-build ## explores a simulated app, which needs no Java, and writes the report to results/demo-model
	rm -rf results/demo-model
	$(DEMO) run config/demo.toml --out results/demo-model; test $$? -eq 1

fleet: build ## starts a local fleet of simulated phones, for trying `tapswarm submit`
	scripts/tools.sh redis
	scripts/fleet.sh

tools: samples ## installs the tools that the tests need, in .tools/
	scripts/tools.sh

test: tools ## runs every test
	$(TRAINING_PYTHON) -m pytest --quiet
	$(WITH_JVM) cargo test --workspace --locked --no-fail-fast -- $(WITH_CORPUS)
	$(TOOLS)/python -m pytest --quiet tests/translation
	$(TOOLS)/python -m pytest --quiet tests/deploy
	$(TOOLS)/python -m tests.soak --short

lint: tools tests/fuzz/Cargo.lock ## runs rustfmt, clippy, cargo-deny, ruff, mypy, ESLint, google-java-format, javac and ktlint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo clippy --package tapswarm --locked --no-default-features -- -D warnings
	cargo clippy --package tapswarm --locked --no-default-features --features fleet -- -D warnings
	cargo fmt --manifest-path tests/fuzz/Cargo.toml --check
	cargo clippy --manifest-path tests/fuzz/Cargo.toml --target-dir target --no-default-features -- -D warnings
	.tools/deny/bin/cargo-deny --locked check licenses bans sources
	$(TOOLS)/ruff format --check
	$(TOOLS)/ruff check
	$(TOOLS)/mypy
	$(TOOLS)/mypy --python-executable $(TRAINING_PYTHON) --cache-dir .tools/mypy-training training bench/inference_eager.py
	cp scripts/node/eslint.config.js .tools/node
	.tools/node/node_modules/.bin/eslint --config .tools/node/eslint.config.js crates services scripts
	scripts/format.sh --check
	scripts/lint-java.sh

format: ## formats the Rust, Python, Java and Kotlin code as `make lint` expects
	scripts/tools.sh python
	cargo fmt --all
	cargo fmt --manifest-path tests/fuzz/Cargo.toml
	$(TOOLS)/ruff format
	scripts/format.sh

fuzz: tests/fuzz/Cargo.lock ## fuzzes each parser with libFuzzer; ONLY=logcat picks one, and FUZZ_SECONDS=300 is the time for each
	scripts/tools.sh fuzz
	scripts/fuzz.sh $(or $(FUZZ_SECONDS),300) $(ONLY)

# The targets run on the versions that are shipped.
tests/fuzz/Cargo.lock: Cargo.lock
	cp $< $@

bench: jvm tools ## measures the figures in docs/reference/benchmarks.md; ONLY=speed picks a part
	$(WITH_JVM) $(TOOLS)/python -m bench $(ONLY)

soak: build tools ## injects faults into a fleet of 500 simulated phones for half an hour; SEED=2 picks other faults
	$(TOOLS)/python -m tests.soak $(if $(SEED),--seed $(SEED))
