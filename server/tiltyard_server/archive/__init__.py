"""Journals at rest: packed into one object each, which may move from the store to an archive."""
