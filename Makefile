# `make demo` and `make test` install what they need into .venv. They need Rust, Python 3.11 and a C compiler.

PYTHON ?= python3
BIN := .venv/bin
PACKAGE := .venv/.package
SOURCES := Cargo.toml Cargo.lock build.rs pyproject.toml $(shell find src -name '*.rs')

CFLAGS := -std=c99 -O2 -Wall -Wextra -Wpedantic -Wconversion -Werror -Iinclude
C_PROGRAMS := $(patsubst examples/%.c,build/%,$(wildcard examples/*.c))
SHARED_LIBRARY := -Ltarget/release -lsinew -Wl,-rpath,$(CURDIR)/target/release -lm -lpthread

.PHONY: demo sheets garments swing brush test lint test-rust test-c test-python test-hosts bench generated library

demo: $(PACKAGE)
	$(BIN)/sinew run examples/demo.toml --output out
	$(BIN)/sinew preview examples/demo.toml --output out --frames 11,24 --show bones,muscles --show skin \
		--show skin,pressed_fur,strap --picture out/limb.png

# The pictures in the guide. For example: make sheets ARGS="wrinkles --anatomy path/to/arm"
sheets: $(PACKAGE)
	PYTHONPATH=examples $(BIN)/python -m demo.sheets $(ARGS)

# For example: make garments ARGS="shirt.obj jeans.obj --body dance.usdc"
garments: $(PACKAGE)
	PYTHONPATH=examples $(BIN)/python -m demo.garments $(ARGS)

# For example: make swing ARGS="--groom hair.usdc head.obj guides.obj"
swing: $(PACKAGE)
	PYTHONPATH=examples $(BIN)/python -m demo.swing $(ARGS)

# For example: make brush ARGS="--groom hair.usdc head.obj"
brush: $(PACKAGE)
	PYTHONPATH=examples $(BIN)/python -m demo.brush $(ARGS)

test: lint test-rust test-c test-python test-dist test-hosts

lint: $(PACKAGE) .venv/.tools
	cargo fmt --check
	rustfmt --check --edition 2024 tests/fuzz/target.rs
	cargo clippy --locked --all-targets -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

test-rust:
	cargo test --locked --release

test-c: build/harness build/harness_static build/guest build/loading $(C_PROGRAMS)
	$(CXX) -std=c++17 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c++ include/sinew.hpp
	set -e; for program in $^; do $$program; done
	valgrind --quiet --error-exitcode=1 --leak-check=full --fair-sched=yes build/harness

test-python: $(PACKAGE) .venv/.tools
	$(BIN)/pytest -n 2 --dist loadfile

# Blender and Hydra are real. The other plug-ins' sources run against stand-ins for their hosts.
test-hosts: test-blender test-hydra library $(PACKAGE) .venv/.tools
	set -e; for host in maya arnold; do \
		$(BIN)/cmake -S tests/hosts/$$host -B build/$$host; \
		$(BIN)/cmake --build build/$$host --parallel 2; \
		$(BIN)/ctest --test-dir build/$$host --output-on-failure --no-tests=error; \
	done
	$(BIN)/pytest tests/hosts/houdini tests/hosts/maya

bench: $(PACKAGE) .venv/.tools build/bench_deform build/bench_dodge
	$(BIN)/python benches/beam.py $(ARGS)
	PYTHONPATH=examples $(BIN)/python benches/stages.py $(if $(ANATOMY),--anatomy $(ANATOMY))
	PYTHONPATH=examples $(BIN)/python benches/flesh.py $(if $(ANATOMY),--anatomy $(ANATOMY)) $(if $(LARGE),--large $(LARGE))
	$(BIN)/python benches/cloth.py
	$(BIN)/python benches/deform.py
	$(BIN)/python benches/dodge.py
	PYTHONPATH=examples $(BIN)/python benches/cancel.py

# Rewrites include/sinew.h and docs/parameters.md from the source.
generated:
	SINEW_WRITE_GENERATED=1 cargo test --locked --release --test generated

library:
	cargo build --locked --release

build/harness: $(wildcard tests/c/*) library | build
	$(CC) $(CFLAGS) $(filter %.c,$^) $(SHARED_LIBRARY) -o $@

build/harness_static: $(wildcard tests/c/*) library | build
	$(CC) $(CFLAGS) $(filter %.c,$^) target/release/libsinew.a -lm -lpthread -ldl -o $@

build/guest: tests/guest/guest.c $(filter-out %/main.c,$(wildcard tests/c/*)) library | build
	$(CC) $(CFLAGS) -Itests/c $(filter %.c,$^) $(SHARED_LIBRARY) -o $@

build/loading: tests/guest/loading.c library | build
	$(CC) $(CFLAGS) -DLIBRARY='"$(CURDIR)/target/release/libsinew.so"' $< -ldl -o $@

build/bench_%: benches/%.c benches/scene.h library | build
	$(CC) $(CFLAGS) $< $(SHARED_LIBRARY) -o $@

build/%: examples/%.c library | build
	$(CC) $(CFLAGS) $< $(SHARED_LIBRARY) -o $@

build:
	mkdir -p $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(PACKAGE): $(SOURCES) | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[cli]'
	touch $@

.venv/.tools: requirements-dev.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

include packaging/dist.mk tests/fuzz/fuzz.mk tests/dist/dist.mk tests/hosts/blender/blender.mk tests/hosts/hydra/hydra.mk
