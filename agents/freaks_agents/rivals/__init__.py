"""Held-out rivals: players who study one victim and attack a weakness of it. Score against them, and never train.

Each plays exactly as its victim does but for one trick, so all that it gains over an even share is owed to that trick.
They share no code with the probes or the heuristics.
"""
