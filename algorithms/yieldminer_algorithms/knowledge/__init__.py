"""Findings as plain data: when two are the same, and how a rule fares on other units."""
