"""Training, evaluation, tournaments, benchmarks and the `freaks` command."""

import freaks_env  # noqa: F401 (keeps this package's old module paths importable)
