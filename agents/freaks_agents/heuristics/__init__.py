"""A second place for a game's heuristic, in a module named for the game: see `freaks_agents.games`."""
