PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-slow test-all lint bench

demo: $(VENV)/.installed
	@$(BIN)/arcade-emulator demo

# These tests mostly wait for sockets, so a third worker pays even on two cores.
test: $(VENV)/.installed-dev
	$(BIN)/pytest -n 3 --dist worksteal -m "not slow" $(ARGS)

test-slow: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m slow $(ARGS)

test-all: test test-slow

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-dev build/peers/.installed
	$(BIN)/python -m compileall -q emulator harness
	$(BIN)/python -m benchmarks $(ARGS)

# The peers need Node and Java. They stay out of the project's own environment.
build/peers/.installed: $(wildcard benchmarks/peers/*)
	mkdir -p build/peers
	cp benchmarks/peers/* build/peers
	cd build/peers && npm install --no-audit --no-fund --no-package-lock
	$(PYTHON) -m venv build/peers/moto
	build/peers/moto/bin/pip install --quiet --requirement build/peers/requirements.txt
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.installed
