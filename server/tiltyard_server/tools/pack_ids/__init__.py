"""`tiltyard types`: a pack's ids as constants, so that a compiler finds a misspelt or removed one."""
