"""Opponents for people: a strong player who now and then makes a beginner's mistake.

`agent` holds the player. Each other module is one game's, with:

- `slip`, a `@rule` like a heuristic's `choose`: a beginner's action, or `NO_CHOICE` where they make no mistake;
- `SLIP_RATES`, the share of decisions at which each level plays that action;
- optionally `HEURISTIC_PHASES`, the kinds of decision that the heuristic makes in the network's place.
"""
