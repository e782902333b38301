export PATH := $(CURDIR)/.venv/bin:$(PATH)
CONFIGURE = cmake -S . -B $@ -G Ninja --log-level=WARNING
WORKERS = --numprocesses auto --maxprocesses 4 --dist loadfile
# The first test that needs a node waits while it is built.
PATIENCE = --timeout 2400

.PHONY: demo test test-system test-tutorials test-long bench lint setup build/test build/fuzz clean

demo:
	@scripts/setup run
	@.venv/bin/sigmote demo

test: lint build/test build/fuzz
	.venv/bin/ctest --test-dir build/test --output-on-failure --parallel 2
	scripts/fuzz quick
	.venv/bin/pytest -q $(WORKERS) -m "not system and not long"

test-system: build/test
	@scripts/setup system
	.venv/bin/pytest -q $(WORKERS) $(PATIENCE) -m "system and not long"

test-tutorials:
	@scripts/setup system
	.venv/bin/pytest -q $(PATIENCE) tests/test_tutorials.py

test-long: build/test build/fuzz
	@scripts/setup system
	.venv/bin/pytest -q $(WORKERS) $(PATIENCE) -m long
	bench/run faults
	scripts/fuzz 600
	scripts/fresh-root 'make demo test test-tutorials'

bench:
	bench/run all --publish

lint: build/test
	scripts/lint

setup:
	@scripts/setup dev

build/test: setup
	@.venv/bin/$(CONFIGURE) -DSIGMOTE_TESTS=ON -DSIGMOTE_SANITIZE=ON -DCMAKE_BUILD_TYPE=None \
		-DCMAKE_C_FLAGS=-O1 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
	@.venv/bin/cmake --build $@ -- --quiet

build/fuzz: setup
	@.venv/bin/$(CONFIGURE) -DSIGMOTE_FUZZ=ON -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None \
		-DCMAKE_C_FLAGS=-O1 >/dev/null
	@.venv/bin/cmake --build $@ -- --quiet

clean:
	rm -rf build dist .venv
