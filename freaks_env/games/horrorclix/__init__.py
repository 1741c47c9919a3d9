"""HorrorClix Physical Challenge: win cards at darts, film titles and hangman, round a Monopoly board."""
