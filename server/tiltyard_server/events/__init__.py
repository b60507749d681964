"""The events of runs: made with a commit, moved to one feed, and read from it or posted to a webhook."""
