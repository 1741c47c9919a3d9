"""Creepy Freaks: how to judge a roll and a move."""

# The critic alone tells little of what a die is good for. Six faces a turn are few enough to try them all.
LOOK_AHEAD_TURNS = 2

LINES = 32  # the policy often overlooks the best move, so a review tries nearly all
