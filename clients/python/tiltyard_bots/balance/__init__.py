"""Many games between bots, and what they say of a pack's balance."""
