"""Probing scripts: the heuristic with odd habits, to show a learner what self-play never would.

`agent` holds the player. Each other module is one game's: an enum `Style`, and a `@rule` named `deviate`.
"""
