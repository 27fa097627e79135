# `make` runs the quick study and `make test` the checks. Both need only Python 3.11+ and make.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: quick install test lint pytest test-cluster test-conda format

quick: install
	$(BIN)/snakemake --cores $(CORES)

install: .venv/.installed

# uv comes through pip, and then installs the locked versions of everything, itself included.
.venv/.installed: pyproject.toml uv.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rbfgrow needs Python 3.11 or later. Run: make PYTHON=python3.12")'
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/python -m pip install --quiet uv; }
	$(BIN)/uv sync --locked --all-extras --compile-bytecode --python $(BIN)/python
	touch $@

test: lint pytest

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

pytest: install
	$(BIN)/pytest --numprocesses auto --dist loadfile

# Needs root, and the Debian packages that .ci/run installs.
test-cluster: install
	$(BIN)/pytest -m cluster tests/workflow

# Needs conda, and downloads the environment of envs/.
test-conda: install
	$(BIN)/pytest -m conda tests/workflow

format: install
	$(BIN)/ruff check --fix
	$(BIN)/ruff format
	$(BIN)/snakefmt Snakefile workflow
