"""A seeded production line whose causes of scrap are known."""

from yieldminer_algorithms.simulation.line import Line, Planted, simulate
from yieldminer_algorithms.simulation.plan import KINDS, SIX, Plan

__all__ = ["KINDS", "SIX", "Line", "Plan", "Planted", "simulate"]
