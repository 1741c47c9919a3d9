"""Scripts for maintainers, which measure and publish. Run one from the root of a clone: `python -m tools.NAME`."""
