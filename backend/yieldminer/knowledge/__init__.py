"""Findings, and what experts say of them."""
