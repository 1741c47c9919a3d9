"""Boast: a tiny game with a secret, a decision out of turn and eliminations. Copy this folder to start your own."""
