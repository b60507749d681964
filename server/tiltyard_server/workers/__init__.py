"""`serve --workers N`: several nodes on one port, each in a process that a supervisor keeps running."""
