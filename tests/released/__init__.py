"""Files that each release wrote. A release's folder is never edited."""
