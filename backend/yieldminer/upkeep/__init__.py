"""Backing up, restoring and cleaning the server's state."""
