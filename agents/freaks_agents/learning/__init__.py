"""How a network learns: the experience that is collected, and a `Learner` for each algorithm."""
