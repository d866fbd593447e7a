"""The lots, stations and readings of a simulated line."""

from dataclasses import dataclass, field

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data import Parameter
from yieldminer_algorithms.simulation.plan import Plan

_STATION_COLUMNS = 40
_FACTORS = 4
_GAPS = 0.02
# Name, unit, typical value, typical spread, decimals, and whether an engineer can set it.
_QUANTITIES = [
    ("temperature", "°C", 240, 3, 2, True),
    ("pressure", "kPa", 85, 1.5, 2, True),
    ("flow", "l/min", 12, 0.4, 3, True),
    ("speed", "mm/s", 150, 4, 2, True),
    ("voltage", "V", 380, 5, 1, True),
    ("dwell", "s", 45, 1.2, 2, True),
    ("humidity", "%", 48, 3, 2, False),
    ("vibration", "mm/s", 2.4, 0.25, 3, False),
]


@dataclass(eq=False)
class Process:
    plan: Plan
    rng: np.random.Generator
    lot: Ints
    place: Floats
    """Where each unit is in its lot, from -0.5 to 0.5."""
    product: Ints
    parameters: list[Parameter] = field(default_factory=list)
    values: list[Floats] = field(default_factory=list)
    """True values. Causes act on them, whether or not the reading was logged."""
    logged: list[Floats] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    """For each parameter: tool, lot_tool, measurement or lot_parameter."""

    def drift(self, count: int) -> Floats:
        """Independent slow series over the lots, each with mean 0 and standard deviation 1."""
        lots, rng = int(self.lot[-1]) + 1, self.rng
        if self.plan.drift == "wave":
            turns = rng.uniform(0.5, 4, (count, 1)) * np.arange(lots) / lots
            series = np.sin(2 * np.pi * (turns + rng.random((count, 1))))
        else:
            moves = 1.0 if self.plan.drift == "walk" else 0.02 + (rng.random((count, lots)) < 4 / lots)
            series = np.cumsum(rng.normal(size=(count, lots)) * moves, axis=1)
        series -= series.mean(axis=1, keepdims=True)
        return np.asarray(series / np.maximum(series.std(axis=1, keepdims=True), 1e-9))


def run_process(plan: Plan) -> Process:
    rng = np.random.default_rng(plan.seed)
    sizes = np.full(plan.units, 25)
    if plan.uneven_lots:
        sizes = np.exp(rng.uniform(np.log(5), np.log(80), plan.units)).astype(np.int64)
    ends = np.cumsum(sizes)
    lot = np.searchsorted(ends, np.arange(plan.units), side="right")
    place = (np.arange(plan.units) - ends[lot] + 0.5) / sizes[lot] + 0.5
    progress = np.linspace(-1, 1, lot[-1] + 1)
    demand = np.outer(progress, np.linspace(-1.5, 1.5, plan.products))
    product = (demand + rng.gumbel(size=demand.shape)).argmax(axis=1)[lot]
    process = Process(plan, rng, lot, place, product)
    stations = max(-(-plan.parameters // _STATION_COLUMNS), min(4, plan.parameters // 4))
    for order, columns in enumerate(np.array_split(np.arange(plan.parameters), stations), start=1):
        _add_station(process, f"st{order:0{max(2, len(str(stations)))}}", order, len(columns) - 1)
    return process


def _add_station(process: Process, station: str, order: int, count: int) -> None:
    """Every second station's tools take whole lots, and its last measurement is taken once per lot."""
    plan, rng, lot = process.plan, process.rng, process.lot
    lots, tools, by_lot = int(lot[-1]) + 1, int(rng.integers(2, 5)), order % 2 == 0
    tool = rng.integers(tools, size=lots)[lot] if by_lot else rng.integers(tools, size=plan.units)
    loading = rng.uniform(0, 0.8, (count, 1)) * rng.choice([-1, 1], (count, 1))
    scores = loading * rng.normal(size=(_FACTORS, plan.units))[rng.integers(_FACTORS, size=count)]
    scores += np.sqrt(1 - loading**2) * rng.normal(size=(count, plan.units))
    scores += rng.normal(0, 0.25, (count, tools))[:, tool]
    scores += (rng.normal(0, 0.3, (count, lots)) + 0.3 * process.drift(count))[:, lot]
    if plan.drift_in_lots:
        scores += (rng.random((count, 1)) < 0.1) * 2 * process.place
    gaps = rng.random(scores.shape) < _GAPS
    if by_lot:
        scores[-1], gaps[-1] = (0.9 * rng.normal(size=lots) + 0.45 * process.drift(1)[0])[lot], False
    if plan.products > 1:
        scores += (rng.normal(size=(count, plan.products)) * (rng.random((count, 1)) < 0.3))[:, process.product]
    process.parameters.append(Parameter(f"{station}_tool", tuple("ABCD"[:tools]), None, station, order, True))
    process.values.append(tool.astype(np.float64))
    process.logged.append(process.values[-1])
    process.kinds += ["lot_tool" if by_lot else "tool", *["measurement"] * (count - 1)]
    process.kinds.append("lot_parameter" if by_lot else "measurement")
    for column in range(count):
        name, unit, typical, spread, decimals, adjustable = _QUANTITIES[column % len(_QUANTITIES)]
        name = f"{station}_{name}_{column // len(_QUANTITIES) + 1}"
        process.parameters.append(Parameter(name, None, unit, station, order, adjustable))
        process.values.append(np.round(typical * rng.uniform(0.8, 1.2) + spread * scores[column], decimals))
        process.logged.append(np.where(gaps[column], np.nan, process.values[-1]))
