"""Runs steps on other machines, through Celery on Redis."""
