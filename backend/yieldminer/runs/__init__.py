"""Runs of workflows, and the scheduler that drives them."""
