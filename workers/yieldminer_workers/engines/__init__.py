"""Places other than memory from which blocks can be read."""
