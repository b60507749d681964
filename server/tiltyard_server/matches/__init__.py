"""Creates games and fills their seats: invites, the lobby, quick match, branches and imports."""
