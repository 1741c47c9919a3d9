"""Creepy Freaks: how to judge a roll."""

# The critic alone tells little of what a die is good for. Six faces a turn are few enough to try them all.
LOOK_AHEAD_TURNS = 2
