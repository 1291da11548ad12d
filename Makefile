PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint browser programs pins

run: .venv/.runtime
	$(BIN)/causaldash

# The kernels are compiled first, or every worker and server would compile its own.
test: .venv/.development browser
	$(BIN)/python -c "from causaldash.dashboard.warmup import warm_up; warm_up()"
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --dist worksteal

lint: .venv/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

# Playwright's own download is the last resort: some networks block it.
browser: .venv/.development
	@command -v chromium >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && apt-get update && apt-get install -y --no-install-recommends chromium; } \
	|| $(BIN)/playwright install chromium

# For tests/programs, which skip without them. These are Debian's names.
programs:
	@{ command -v firefox-esr && command -v soffice; } >/dev/null \
	|| { apt-get update && apt-get install -y --no-install-recommends firefox-esr libreoffice-calc; }

# After a change to the dependencies in pyproject.toml. Versions that still fit stay as they are.
COMPILE = $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make pins"
pins: $(BIN)/uv
	$(COMPILE) --output-file requirements.txt
	$(COMPILE) --output-file requirements-dev.txt --extra dev --constraints requirements.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "causaldash needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv

.venv/.runtime: pyproject.toml requirements.txt | $(BIN)/python
	@echo "Installing causaldash into .venv. This takes a few minutes, once."
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	@touch $@

.venv/.development: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt --editable ".[dev]"
	@touch $@ .venv/.runtime
