"""People playing against agents and each other."""
