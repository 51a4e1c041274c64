PYTHON ?= python3
BIN := .venv/bin

# Without bytecode, each process that a test starts would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all bench lint pytest chromium services stop lock

demo: .venv/base
	$(BIN)/kgguard audit examples/company/claims.csv --config examples/company/kgguard.toml
	$(BIN)/kgguard why "Marit Solheim" birthDate
	$(BIN)/kgguard why "Jonas Brekke" ceoOf
	$(BIN)/kgguard why "Priya Raman" birthDate

test: MARKS = not thorough
test test-all: .venv/dev
	$(MAKE) -j3 lint pytest MARKS='$(MARKS)'

pytest: chromium services
	set -a && . .services/env && OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadgroup -m '$(MARKS)'

# Every speed figure that needs no outside data. It takes a few hours; see docs/benchmarks.md.
bench: .venv/dev
	for part in files stores endpoints service sweep growth soak; do \
		$(BIN)/python -m benchmarks.$$part || exit; done

# mypy and import-linter do not follow setuptools' package-dir, so they check a copy that is laid
# out as installed.
lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/types/kgguard && mkdir -p build/types
	cp -pR kgguard build/types && cp -pR cypher workers build/types/kgguard
	cd build/types && ../../$(BIN)/mypy --config-file ../../pyproject.toml
	cd build/types && ../../$(BIN)/lint-imports --config ../../pyproject.toml

# Starts the servers that the tests use, and writes their addresses to .services/env.
# KGGUARD_NEO4J_VERSION selects another release; from 2025 on, JAVA_HOME must be Java 21 or later.
services: .venv/dev
	$(BIN)/python -m tests.services start

stop: .venv/dev
	$(BIN)/python -m tests.services stop

# Run it after changing the dependencies in pyproject.toml.
lock: | .venv/dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	touch $@

# uv installs torch several times faster than pip does.
.venv/dev: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock --editable '.[dev]'
	touch $@ .venv/base

# The report is tested in a real browser.
chromium: .venv/dev
	@command -v google-chrome >/dev/null || \
		$(BIN)/python -c 'from tests.services.install import program; program("chromium", "chromium")'
