# Each target sets up .venv first. Pass flags with ARGS, as in: make train ARGS="--players 4"
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

.PHONY: train play test test-slow lint notebooks setup venv

train: $(INSTALLED)
	$(BIN)/python train.py $(ARGS)

play: $(INSTALLED)
	$(BIN)/red7 play $(ARGS)

test: setup
	$(BIN)/pytest -rs --numprocesses auto --maxprocesses 4 $(ARGS)

# Real processes, signals, a browser, bounds checking, and training that must learn.
test-slow: setup
	$(BIN)/pytest -rs -m slow $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Runs the notebooks, and stores their new outputs.
notebooks: setup
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter execute --inplace notebooks/*.ipynb

# Compiling takes about a minute, and a few seconds when it has been done.
setup: $(INSTALLED)
	$(BIN)/red7 compile

$(INSTALLED): pyproject.toml constraints.txt | venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# A .venv whose Python is too old, or gone, is made again.
venv:
	@$(BIN)/python $(NEW_ENOUGH) 2>/dev/null || { \
		$(PYTHON) $(NEW_ENOUGH) || { \
			echo "red7 needs Python 3.11 or later: try make PYTHON=python3.12"; exit 1; }; \
		$(PYTHON) -m venv --clear .venv; }
