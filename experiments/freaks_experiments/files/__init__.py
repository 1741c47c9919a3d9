"""Output folders, config files and new files, handled so that a user never loses one."""
