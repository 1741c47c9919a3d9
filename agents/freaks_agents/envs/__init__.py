"""One seat of a game as a single-agent environment, with the other seats played by agents."""
