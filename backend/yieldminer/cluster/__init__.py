"""The resource monitor."""
