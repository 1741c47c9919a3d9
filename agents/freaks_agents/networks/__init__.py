"""The policy and value network, compiled so that it needs no torch, and trained agents on disk."""
