"""The paper's experiment: how well each of the six SVMs does with each kernel."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from yieldminer_algorithms.chart_patterns.generator import generate

Features = Literal["raw", "shape"]
MACHINES = ("Trend", "Shift", "Cycle", "Normal", "Rising or falling", "Up or down")


@dataclass(frozen=True)
class KernelTable:
    features: Features
    accuracies: dict[str, list[float]]
    """For each kernel: that of each of `MACHINES` on its own task, and last that of all six together."""


def compare_kernels(features: Features = "raw", training: int = 20, testing: int = 40, seed: int = 0) -> KernelTable:
    """So many windows of each pattern. As published, C is 1.2, except for the RBF kernel, which gets a grid search."""
    from yieldminer_algorithms.chart_patterns.estimator import KERNELS, PAPER_C, ChartPatternClassifier

    X, y = generate(training + testing, seed)
    learnt, accuracies = np.arange(len(y)) % (training + testing) < training, {}
    for kernel in KERNELS:
        model = ChartPatternClassifier(features, kernel, None if kernel == "rbf" else PAPER_C).fit(X[learnt], y[learnt])
        accuracies[kernel] = [*model.accuracies(X[~learnt], y[~learnt]), float(model.score(X[~learnt], y[~learnt]))]
    return KernelTable(features, accuracies)
