"""Chooses the columns and cuts of each planted cause."""

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.rules import Condition, Period, Rule
from yieldminer_algorithms.simulation.process import Process

# Each condition as the kind of column, the test, and the share of units that meet it.
_SHAPES: dict[str, list[tuple[str, str, float]]] = {
    "threshold": [("measurement", "tail", 0.08)],
    "window": [("measurement", "outside", 0.08)],
    "tool_setting": [("tool", "level", 0), ("measurement", "tail", 0.05)],
    "pair": [("measurement", "tail", 0.12)] * 2,
    "triple": [("measurement", "tail", 0.24)] * 3,
    "tool_period": [("lot_tool", "level", 0)],
    "tool": [("tool", "level", 0)],
    "lot_tool": [("lot_tool", "level", 0)],
    "lot_parameter": [("lot_parameter", "tail", 0.12)],
    "hidden_pair": [("measurement", "tail", 0.5)] * 2,
    "missing": [("measurement", "missing", 0)],
}


class Planter:
    """No column serves two causes."""

    def __init__(self, process: Process, clock: Floats) -> None:
        self._process, self._clock = process, clock
        self._free = process.rng.permutation(len(process.parameters)).tolist()

    def plant(self, kind: str) -> tuple[list[str], str, Flags]:
        """The cause's columns, its rule in words, and the units that it covers."""
        conditions, met = zip(*(self._condition(kind, *shape) for shape in _SHAPES[kind]), strict=True)
        rule, covered = Rule(conditions), np.all(met, axis=0)
        if kind == "hidden_pair":
            return rule.parameters, f"{rule}, or neither", met[0] == met[1]
        if kind == "tool_period":
            lot, lots = self._process.lot, int(self._process.lot[-1]) + 1
            first = self._process.rng.integers(lots - lots // 5 + 1)
            during = (lot >= first) & (lot < first + max(lots // 5, 1))
            rule = Rule(conditions, Period(self._clock[during][0], self._clock[during][-1], "date"))
            covered &= during
        return rule.parameters, str(rule), covered

    def _condition(self, cause: str, kind: str, test: str, share: float) -> tuple[Condition, Flags]:
        process, rng = self._process, self._process.rng
        column = next((column for column in self._free if process.kinds[column] == kind), None)
        if column is None:
            raise InputError(f"The line has too few parameters to plant '{cause}' beside the other causes.")
        self._free.remove(column)
        parameter, values = process.parameters[column], process.values[column]
        if test == "missing":
            return Condition(parameter.name, "missing"), np.isnan(process.logged[column])
        if parameter.levels is not None:
            condition = Condition(parameter.name, "levels", levels=(str(rng.choice(parameter.levels)),))
        else:
            share = share / 2 if test == "outside" else share
            low, high = np.quantile(values, [share, 1 - share], method="nearest").tolist()
            condition = Condition(parameter.name, "outside", low, high, unit=parameter.unit)
            if test == "tail":
                start, end = (None, low) if rng.random() < 0.5 else (high, None)
                condition = Condition(parameter.name, "within", start, end, unit=parameter.unit)
        return condition, condition.holds(values, parameter)
