"""Yieldminer's maths: arrays or data frames in, typed results out."""

from importlib import import_module
from typing import Any

# Loaded on first use: scikit-learn alone takes longer to import than a small analysis takes to run.
_HOMES = {
    "CBAClassifier": "cba.estimator",
    "ChartPatternClassifier": "chart_patterns.estimator",
    "EnsembleSelector": "selection.estimators",
    "HypersphereDetector": "hypersphere.estimator",
    "InformationGain": "selection.estimators",
    "LassoEffects": "regression.estimators",
    "MRMR": "selection.estimators",
    "RareEventClassifier": "rare.estimator",
    "ReliefF": "selection.estimators",
    "RidgeEffects": "regression.estimators",
    "mine_class_rules": "patterns.class_rules",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
