"""Submits the runs of schedules that are due."""

from datetime import datetime

from yieldminer.server.services import Services


def fire_due(services: Services, at: datetime) -> None:
    """Called by the scheduler about once a second, outside its transaction."""
