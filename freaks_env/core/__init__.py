"""What every game shares: records, dice, events, kernels, options and content packs."""
