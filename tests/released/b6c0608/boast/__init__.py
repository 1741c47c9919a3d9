"""The tutorial game, as released."""
