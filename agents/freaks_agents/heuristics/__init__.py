"""One script a game: a `@rule` named `choose`, blind to secrets."""
