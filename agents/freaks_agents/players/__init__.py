"""The built-in players, which serve every game. What they know of one game is in `freaks_agents.games`."""
