# `make demo` and `make test` set up their own virtual environment in .venv.
PYTHON ?= python3
GAME ?= creepy_freaks
OUT := runs/demo-$(GAME)-$(shell date +%Y%m%d-%H%M%S)
BIN := .venv/bin

.PHONY: demo test lint example-rllib example-torchrl

demo: .venv/installed-train
	$(BIN)/freaks train $(GAME) --out $(OUT)
	$(BIN)/freaks evaluate $(GAME) $(abspath $(OUT)) random

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

example-rllib example-torchrl:
	$(MAKE) -C examples $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
