"""Stored workflows, and the catalogue of nodes and templates."""
