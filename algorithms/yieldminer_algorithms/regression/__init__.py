"""Ridge and lasso: how much each parameter moves the outcome, with p-values that hold after selection."""

from yieldminer_algorithms.regression.analysis import regress
from yieldminer_algorithms.regression.options import Options
from yieldminer_algorithms.regression.result import Effect, HeldOut, Regression

__all__ = ["Effect", "HeldOut", "Options", "Regression", "regress"]
