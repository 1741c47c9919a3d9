"""The manual's *view* of a shared network, which the code calls its encoder."""

from freaks_agents.networks.encoders import encoder_of

__all__ = ["encoder_of"]
