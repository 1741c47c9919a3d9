"""Training, evaluation, tournaments, benchmarks and the `freaks` command."""
