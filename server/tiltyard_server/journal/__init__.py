"""A run as it is stored: writing, checking and reading its entries and checkpoints."""
