# Each target sets up its own virtual environment. PYTHON and TORCH choose what goes in it: see docs/install.md.
GAME ?= creepy_freaks
OUT := runs/demo-$(GAME)-$(shell date +%Y%m%d-%H%M%S)
BIN := .venv/bin

.PHONY: demo play test lint test-torchrl install-train install-web install-dev

demo: install-train
	$(BIN)/freaks train $(GAME) --out $(OUT)
	$(BIN)/freaks evaluate $(GAME) "$(abspath $(OUT))" random

play: install-web
	$(BIN)/freaks serve

test: install-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup -rfEs

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install-train install-web install-dev: install-%:
	@sh scripts/make-venv .venv --editable '.[$*]'

example-%:
	$(MAKE) -C examples $@

test-torchrl:
	$(MAKE) -C examples $@
