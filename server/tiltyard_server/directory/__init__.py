"""How each run was made, who plays it, and the index that finds runs by those."""
