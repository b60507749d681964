"""An encounter, from its set-up to its outcome."""
