"""Creepy Freaks: scare the other teams off an 8×8 board."""
