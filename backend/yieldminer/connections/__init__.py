"""Folders and databases that an admin lets workflows reach."""
