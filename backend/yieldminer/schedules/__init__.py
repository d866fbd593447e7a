"""Runs that repeat."""
