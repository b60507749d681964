"""`tiltyard check --play`: random games, which find the content that faults or never comes up."""
