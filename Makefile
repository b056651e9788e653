PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
TYPED := build/typed/citegraph

.PHONY: demo test lint constraints

# Tests start many processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

demo: $(VENV)/runs
	$(BIN)/citegraph demo

# For two cores. One worker spends its first minutes waiting for Dagster's daemon.
test: $(VENV)/installed
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder

# mypy and import-linter can't see setuptools' mapping of folders to packages, so they are given a tree of links.
lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(dir $(TYPED)) && mkdir -p $(TYPED)
	ln -s "$(CURDIR)"/citegraph/* "$(CURDIR)"/assets "$(CURDIR)"/resources "$(CURDIR)"/sensors $(TYPED)
	ln -s "$(CURDIR)"/benchmarks $(dir $(TYPED))
	cd $(dir $(TYPED)) && "$(abspath $(BIN))/mypy" --config-file "$(CURDIR)/pyproject.toml" -p citegraph -p benchmarks
	cd $(dir $(TYPED)) && "$(abspath $(BIN))/lint-imports" --no-cache --no-logo "$(CURDIR)/pyproject.toml"

$(VENV)/runs: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ $(VENV)/runs

constraints:
	$(BIN)/pip list --format freeze --exclude citegraph --exclude pip > constraints.txt
