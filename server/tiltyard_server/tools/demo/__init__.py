"""`tiltyard demo`: a fight between bots, told in the terminal."""
