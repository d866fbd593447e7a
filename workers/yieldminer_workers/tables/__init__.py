"""Tables with column roles: reading, shaping and writing them."""
