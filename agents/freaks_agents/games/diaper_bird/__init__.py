"""What the agents know of Diaper Bird."""
