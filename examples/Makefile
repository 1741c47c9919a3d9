# Each heavy trainer gets a virtual environment of its own, because their pins clash with each other's.
# From the repository's root: make example-rllib, or make example-torchrl.
ROOT := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/..)
PYTHON ?= python3

# Naming RLlib's own pin of gymnasium spares pip minutes of searching for it.
NEEDS_rllib := "ray[rllib]" gymnasium==1.2.2 torch
NEEDS_torchrl := torchrl torch

.PHONY: example-rllib example-torchrl
example-rllib example-torchrl: example-%: $(ROOT)/.venv-%/installed
	$(ROOT)/.venv-$*/bin/python $(ROOT)/examples/$*_ppo.py $(ARGS)

$(ROOT)/.venv-%/installed: $(ROOT)/pyproject.toml $(ROOT)/constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet -c $(ROOT)/constraints.txt -e $(ROOT) $(NEEDS_$*)
	touch $@
