"""A shared network's *view* of a game is its encoder: see `freaks_agents.networks.encoders`."""

from freaks_agents.networks.encoders import encoder_of

__all__ = ["encoder_of"]
