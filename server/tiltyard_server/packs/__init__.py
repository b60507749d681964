"""The revisions of content that a server holds."""
