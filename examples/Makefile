# Each heavy example gets a virtual environment of its own, because the libraries' pins clash.
# From the repository's root: make example-NAME, with the example's arguments in ARGS.
EXAMPLES := $(addprefix example-,rllib torchrl tianshou minari)

example-rllib: SCRIPT := rllib_ppo.py
example-torchrl: SCRIPT := torchrl_ppo.py
example-tianshou: SCRIPT := tianshou_dqn.py
example-minari: SCRIPT := minari_dataset.py

# Naming RLlib's own pin of gymnasium spares pip minutes of searching for it.
example-rllib: NEEDS := 'ray[rllib]' gymnasium==1.2.2 torch
example-torchrl: NEEDS := torchrl torch
test-torchrl: NEEDS := torchrl torch pytest sb3-contrib
example-tianshou: NEEDS := 'tianshou>=2' torch
example-minari: NEEDS := 'minari[create,hdf5]'

.PHONY: $(EXAMPLES) test-torchrl
$(EXAMPLES): example-%:
	@cd .. && sh scripts/make-venv .venv-$* --editable . $(NEEDS)
	cd .. && .venv-$*/bin/python examples/$(SCRIPT) $(ARGS)

test-torchrl:
	@cd .. && sh scripts/make-venv .venv-torchrl --editable . $(NEEDS)
	cd .. && .venv-torchrl/bin/python -m pytest --noconftest tests/libraries/torchrl_checks.py
	cd .. && .venv-torchrl/bin/python -m pytest --noconftest -k torchrl tests/libraries/test_endings.py tests/libraries/test_seeds.py
