"""`tiltyard demo`: a fight between bots, described in the terminal."""
