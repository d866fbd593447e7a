"""Algorithms in any language, which an admin adds as a folder with a manifest."""
