"""How games are made and their seats filled."""
