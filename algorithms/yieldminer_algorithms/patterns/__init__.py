"""Combinations of conditions that set scrap apart from good units."""
