PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test lint mutation report notebooks refresh certificates benchmarks

verify: .venv/base
	$(BIN)/prtheory verify

test: .venv/dev
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

mutation: .venv/mutation
	$(BIN)/python -m tests.mutation

report: .venv/base
	$(BIN)/prtheory verify --report report

notebooks: .venv/notebooks
	$(BIN)/jupyter lab notebooks/README.md

# What is generated and committed: the page of results, the notebooks' outputs, the figures.
refresh: .venv/dev
	$(BIN)/python docs/results.py
	$(BIN)/python notebooks/execute.py
	$(BIN)/prtheory simulate --dim 1000 --start r2=3,s=0 --until 1e-6 --plot docs/paths.png

certificates: .venv/base
	$(BIN)/python -m prtheory.verification.theorem

benchmarks: .venv/dev
	for script in benchmarks/*.py; do $(BIN)/python $$script || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev .venv/mutation .venv/notebooks: .venv/%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@ .venv/base
