"""A ranked ladder on top of Tiltyard. docs/guides/ship-ranked-play.md explains it."""
