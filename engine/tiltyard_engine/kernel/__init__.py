"""One command's transaction, with its frames, tasks and events."""
