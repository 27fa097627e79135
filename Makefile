# `make` runs the quick study and `make test` the checks. Both need only Python 3.11+ and make.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
# --inexact leaves alone what a larger target has installed, and uv itself.
SYNC := $(BIN)/uv sync --locked --inexact --compile-bytecode --python $(BIN)/python
LOWEST := $(CURDIR)/.venv-lowest
QUICK_TESTS := $(addprefix tests/,networks optimize splitting storage datasets tabular test_files.py)

.PHONY: quick install test test-quick lint pytest format
.PHONY: test-chips
.PHONY: test-cluster test-conda test-office test-installed test-lowest install-lowest check-platforms

quick: .venv/.runs
	$(BIN)/snakemake --cores $(CORES)

# The development tools too. One of them, ONNX Runtime, has no build for Intel Macs.
install: .venv/.installed

# uv comes through pip, and then installs the locked versions.
$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rbfgrow needs Python 3.11 or later. Run: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.runs: pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC) --quiet --no-dev --all-extras
	@touch $@

.venv/.installed: pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC) --all-extras
	@touch $@ .venv/.runs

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

# Under a minute, for use while editing: the parts that the rest is built on.
test-quick: install
	$(BIN)/ruff check
	$(BIN)/pytest --quiet $(QUICK_TESTS)

# Needs root, and the Debian packages that .ci/run installs.
test-cluster: install
	$(BIN)/pytest -m cluster tests/workflow

# Needs conda, and downloads the environment of envs/.
test-conda: install
	$(BIN)/pytest -m conda tests/workflow

# Needs Octave and LibreOffice.
test-office: install
	$(BIN)/pytest -m office

# Needs Debian's gcc-arm-none-eabi, libnewlib-arm-none-eabi, gcc-avr, avr-libc and simavr.
test-chips: install
	$(SYNC) --all-extras --group chips
	$(BIN)/pytest -m chips tests/export

# The last commit as users get it, from a wheel and from a git URL. It runs the quick study twice.
test-installed: $(BIN)/uv
	UV=$(CURDIR)/$(BIN)/uv .ci/installed wheel git

# The lowest versions that pyproject.toml allows, on the lowest Python. uv.lock is not touched.
# The slurm extra is left out, as it would raise NumPy, SciPy and pandas.
install-lowest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python 3.11 $(LOWEST)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(LOWEST)/bin/python \
		--resolution lowest-direct --requirements pyproject.toml --extra bench --extra onnx --group dev --editable .

# The quick study runs in a folder of its own, so that it leaves results/quick as it is.
test-lowest: install-lowest
	$(LOWEST)/bin/pytest --numprocesses auto --dist loadfile
	$(LOWEST)/bin/rbfgrow init $(LOWEST)/study
	$(LOWEST)/bin/snakemake --cores $(CORES) --snakefile $(LOWEST)/study/Snakefile --directory $(LOWEST)/study

# Whether what `make` installs can be installed elsewhere.
check-platforms: $(BIN)/uv
	for platform in x86_64-apple-darwin aarch64-apple-darwin aarch64-manylinux_2_28 x86_64-pc-windows-msvc; do \
		$(SYNC) --quiet --no-dev --all-extras --dry-run --python-platform $$platform || exit; \
	done

format: install
	$(BIN)/ruff check --fix
	$(BIN)/ruff format
	$(BIN)/snakefmt Snakefile workflow
