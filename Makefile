PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: verify test lint mutation report notebooks refresh certificates benchmarks

verify: $(VENV)/base
	$(BIN)/prtheory verify

test: $(VENV)/dev
	$(BIN)/pytest -n auto --dist worksteal

lint: $(VENV)/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

mutation: $(VENV)/mutation
	$(BIN)/python -m tests.mutation

report: $(VENV)/base
	$(BIN)/prtheory verify --report report

notebooks: $(VENV)/notebooks
	$(BIN)/jupyter lab notebooks/README.md

# What is generated and committed: the page of results, the notebooks' outputs, the figures.
refresh: $(VENV)/dev
	$(BIN)/python docs/results.py
	$(BIN)/python notebooks/execute.py
	$(BIN)/prtheory simulate --dim 1000 --start r2=3,s=0 --until 1e-6 --plot docs/paths.png

certificates: $(VENV)/base
	$(BIN)/python -m prtheory.verification.store

benchmarks: $(VENV)/dev $(VENV)/benchmarks
	for script in benchmarks/*.py; do $(BIN)/python $$script || exit; done

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/benchmarks $(VENV)/dev $(VENV)/mutation $(VENV)/notebooks: $(VENV)/%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@ $(VENV)/base
