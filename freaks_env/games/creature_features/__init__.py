"""Creature Features: buy monster films, sign their stars, and bankrupt the other producers."""
