PYTHON ?= python3
# Only this computer can reach the app. `make run ADDRESS=0.0.0.0` opens it to the network.
ADDRESS ?= localhost
BIN := .venv/bin

.PHONY: run test check bench
# A benchmark that misses a target fails, and the others must still run.
.IGNORE: bench

run: .venv/app-ready
	$(BIN)/streamlit run app.py --server.address $(ADDRESS)

test: .venv/dev-ready
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal

check: .venv/dev-ready node_modules/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check

bench: .venv/dev-ready
	$(BIN)/python -m benchmarks.core
	$(BIN)/python -m benchmarks.tables
	$(BIN)/python -m benchmarks.validation
	$(BIN)/python -m benchmarks.everything
	$(BIN)/python -m benchmarks.simulation
	$(BIN)/python -m benchmarks.reader
	$(BIN)/python -m benchmarks.wide_tables
	$(BIN)/python -m benchmarks.browser
	$(BIN)/python -m benchmarks.classroom
	$(BIN)/python -m benchmarks.memory
	$(BIN)/python -m benchmarks.replicas

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/app-ready: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/dev-ready: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	touch $@ .venv/app-ready

node_modules/ready: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@
