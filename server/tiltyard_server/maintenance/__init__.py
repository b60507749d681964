"""Work on a whole store: checking it, copying it, and deleting what has expired."""
