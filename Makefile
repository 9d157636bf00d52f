# Each target sets up .venv first. Pass flags with ARGS, as in: make train ARGS="--players 4"
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: train play test lint notebooks setup

train: $(INSTALLED)
	$(BIN)/python train.py $(ARGS)

play: $(INSTALLED)
	$(BIN)/red7 play $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest -rs $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Runs the notebooks, and stores their new outputs.
notebooks: $(INSTALLED)
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter execute --inplace notebooks/*.ipynb

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -d $(BIN) || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
