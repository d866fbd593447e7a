"""Runs single steps for a scheduler. Nothing here knows the application's database."""
