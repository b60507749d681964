"""Keys, tokens and invites, and the revocation of tokens."""
