"""Comparison analysis: which parameters differ between two sides, such as two periods or two tools."""

from yieldminer_algorithms.comparison.analysis import FORMULA_NAMES, Formula, compare
from yieldminer_algorithms.comparison.result import Comparison, Difference, Indicator, Side

__all__ = ["FORMULA_NAMES", "Comparison", "Difference", "Formula", "Indicator", "Side", "compare"]
