PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/has-app
	$(BIN)/linreg $(ARGS)

test: .venv/has-test
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/has-benchmark
	$(BIN)/python -m benchmarks $(ARGS)

.venv/has-app: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-test .venv/has-benchmark: .venv/has-%: .venv/has-app
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
