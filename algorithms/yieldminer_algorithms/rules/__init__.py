"""Conditions on parameters, and rules that join them."""

from yieldminer_algorithms.rules.rule import Condition, Period, Rule

__all__ = ["Condition", "Period", "Rule"]
