# `make help` lists the targets.
TAPSWARM := target/release/tapswarm
TOOLS := .tools/bin
TRAINING_PYTHON := .tools/training/bin/python
# Tests of other people's data run only where it is at hand.
WITH_CORPUS := $(if $(TAPSWARM_CORPUS),--include-ignored)
ifdef TAPSWARM_CORPUS
override TAPSWARM_CORPUS := $(abspath $(TAPSWARM_CORPUS))
export TAPSWARM_CORPUS
endif

.PHONY: help build package demo fleet tools test lint fuzz bench soak

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile

build: ## the binary, as target/release/tapswarm
	cargo build --release --locked --package tapswarm

package: build ## an archive of the binary and all that goes with it, in dist/
	scripts/package.sh $(TAPSWARM) dist

# The app has planted crashes, so status 1 is the right one.
demo: build ## a campaign on simulated phones, with its report in results/demo
	rm -rf results/demo
	$(TAPSWARM) run config/demo.toml --out results/demo; test $$? -eq 1

fleet: build ## a local fleet of simulated phones to submit to
	scripts/tools.sh redis
	scripts/fleet.sh

tools: ## what the tests need, in .tools/
	scripts/tools.sh

test: tools ## every test
	$(TRAINING_PYTHON) -m pytest --quiet
	cargo test --workspace --locked --no-fail-fast -- $(WITH_CORPUS)
	$(TOOLS)/python -m pytest --quiet tests/deploy
	$(TOOLS)/python -m soak --short

lint: tools fuzz/Cargo.lock ## rustfmt, clippy, cargo-deny, ruff and mypy
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target --no-default-features -- -D warnings
	.tools/deny/bin/cargo-deny --locked check licenses bans sources
	$(TOOLS)/ruff format --check
	$(TOOLS)/ruff check
	$(TOOLS)/mypy
	$(TOOLS)/mypy --python-executable $(TRAINING_PYTHON) --cache-dir .tools/mypy-training training bench/inference_eager.py

fuzz: fuzz/Cargo.lock ## each parser under libFuzzer; ONLY=logcat picks one, and FUZZ_SECONDS=300 is the time for each
	scripts/tools.sh fuzz
	scripts/fuzz.sh $(or $(FUZZ_SECONDS),300) $(ONLY)

# The targets run on the versions that are shipped.
fuzz/Cargo.lock: Cargo.lock
	cp $< $@

bench: build tools ## the figures in docs/benchmarks.md; ONLY=speed picks a part
	$(TOOLS)/python -m bench $(ONLY)

soak: build tools ## half an hour of faults on 500 simulated phones; SEED=2 picks other faults
	$(TOOLS)/python -m soak $(if $(SEED),--seed $(SEED))
