"""Networks: what one must be, our own, running one without torch, and trained agents on disk."""
