"""Whether an agent is still the one that some stored work was done with, and which files it is made of."""

from freaks_experiments.identity.digests import agent_digest, agent_files, has_changed, other_files

__all__ = ["agent_digest", "agent_files", "has_changed", "other_files"]
