"""The formula language: its translation to Python, and what a translated formula may call."""
