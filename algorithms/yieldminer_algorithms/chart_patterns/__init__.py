"""Trends, shifts and cycles: named in a window of readings, and found in a series of any length."""
