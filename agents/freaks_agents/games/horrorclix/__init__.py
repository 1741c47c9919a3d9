"""What the agents know of HorrorClix."""
