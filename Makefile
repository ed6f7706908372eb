PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint envs/pins.txt

.PHONY: run test lint bench docs pins

run: .venv/ready
	$(BIN)/snakemake --cores all $(ARGS)

test: .venv/ready
	$(BIN)/pytest $(ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

bench: .venv/ready
	$(INSTALL) --editable '.[bench]'
	$(BIN)/python -m benchmarks.run $(ARGS)

# The editor schema and the config reference, from the settings' own descriptions.
docs: .venv/ready
	$(BIN)/python docs/generate.py

# Pin the newest versions that pyproject.toml allows, but for torch, which is raised by hand.
pins:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/pip install --quiet "$$(grep '^torch==' envs/pins.txt)" .
	.venv-pins/bin/pip list --format freeze --exclude crossnorm --exclude pip | sed 's/+.*//' > envs/pins.txt
	$(PYTHON) envs/render.py
	rm -r .venv-pins

.venv/ready: pyproject.toml envs/pins.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable '.[dev]'
	touch $@
