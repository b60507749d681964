"""The revisions of content that a server loads, stores and publishes."""
