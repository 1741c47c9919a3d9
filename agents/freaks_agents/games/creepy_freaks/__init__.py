"""What the agents know of Creepy Freaks."""
