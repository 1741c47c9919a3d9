"""The PPO network in NumPy, and trained agents on disk."""
