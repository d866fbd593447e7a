"""Trained models in use: their files, scoring and monitoring."""
