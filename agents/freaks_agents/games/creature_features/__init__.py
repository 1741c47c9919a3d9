"""What the agents know of Creature Features."""
