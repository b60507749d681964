"""The commands that report on a pack's balance, from the games of bots or of players."""
