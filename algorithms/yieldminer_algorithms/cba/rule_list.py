"""CBA's classifier: an ordered list of rules, built by covering the training units."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.cba.candidates import Firsts, confidence, rule_limits
from yieldminer_algorithms.cba.discretise import intervals_of
from yieldminer_algorithms.data import Dataset, Parameter
from yieldminer_algorithms.patterns.counting import Sets
from yieldminer_algorithms.patterns.packing import Packed, pack
from yieldminer_algorithms.patterns.search import search
from yieldminer_algorithms.rules import Rule
from yieldminer_algorithms.selection.information import information_gain

EFFORT = 2e9


@dataclass(frozen=True)
class CbaOptions:
    """`CBAClassifier` documents each."""

    min_support: float = 0.01
    min_count: int = 2
    min_confidence: float = 0.5
    max_length: int = 3
    max_parameters: int = 50
    balanced: bool = True


@dataclass(frozen=True)
class Decision:
    rule: Rule
    """That of the last decision has no conditions: it is the default."""
    label: int
    units: list[int]
    """Of each class, the training units that meet the rule; for the default, those that reach it."""


@dataclass(frozen=True)
class RuleList:
    """With two classes, of which the second is bad, it is a `Scorer`."""

    decisions: list[Decision]
    weights: list[float]
    """Of a unit of each class."""
    complete_length: int
    """Every rule of up to this many conditions was tried."""
    parameters: list[Parameter] = field(default_factory=list)
    """Those that the rules use."""
    threshold: float = 0.5

    def score(self, values: Floats) -> Floats:
        return np.asarray(self.probabilities()[self.reached(self.parameters, values), 1])

    def contributions(self, values: Floats) -> Floats:
        """The conditions of a rule that flags a unit share its score."""
        parts = np.zeros((len(self.parameters), len(self.decisions)))
        for place, decision in enumerate(self.decisions):
            if names := decision.rule.parameters:
                parts[:, place] = [decision.label * (known.name in names) / len(names) for known in self.parameters]
        return np.asarray((parts * self.probabilities()[:, 1])[:, self.reached(self.parameters, values)])

    def without(self, absent: Collection[str]) -> "RuleList":
        """For half-finished units: the rules that can be judged yet. A unit that meets none of them passes."""
        ready = [decision for decision in self.decisions[:-1] if not set(decision.rule.parameters) & set(absent)]
        return replace(self, decisions=[*ready, replace(self.decisions[-1], label=0)]) if absent else self

    def reached(self, parameters: Sequence[Parameter], values: Floats) -> Ints:
        """For each unit, the place of the first decision whose rule it meets. `values` are parameters by rows."""
        columns = {parameter.name: (row, parameter) for parameter, row in zip(parameters, values, strict=True)}
        places = np.zeros(values.shape[1], dtype=np.int64)
        for place, decision in reversed(list(enumerate(self.decisions))):
            met = np.ones(len(places), dtype=bool)
            for condition in decision.rule.conditions:
                met &= condition.holds(*columns[condition.parameter])
            places[met] = place
        return places

    def probabilities(self) -> Floats:
        """Decisions by classes: smoothed, weighted shares, with the decision's own class the most likely."""
        shares = np.array([decision.units for decision in self.decisions]) * self.weights + 1.0
        shares[np.arange(len(shares)), [decision.label for decision in self.decisions]] = shares.max(axis=1) * 1.000001
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def learn(dataset: Dataset, classes: Ints, options: CbaOptions) -> RuleList:
    """`classes` are numbers from 0, and each has at least one unit."""
    if len(dataset.parameters) > options.max_parameters:
        best = information_gain(dataset, options.max_parameters, resample=False).selected
        dataset = dataset.select([dataset.index[name] for name in best])
    conditions = intervals_of(dataset, classes)
    if not any(condition.test == "within" for condition in conditions):
        # A few units seldom pay for a cut, and with none the answer would be one class for all.
        conditions = intervals_of(dataset, classes, insist=True)
    packed = pack(dataset, conditions, classes)
    sizes = packed.sizes
    weights = len(classes) / (len(sizes) * sizes) if options.balanced else np.ones(len(sizes))
    found, confidences, complete = [], [], options.max_length
    for label, size in enumerate(sizes):
        bits = packed.against(label)
        weight = (len(sizes) - 1) * size / bits.good if options.balanced else 1.0
        goal = Firsts(bits, rule_limits(bits, options.min_count, options.min_support, options.min_confidence, weight))
        complete = min(complete, search(bits, goal, options.max_length, EFFORT))
        found.append(goal.found)
        confidences.append(confidence(goal.found.bad, goal.found.good, weight))
    rules, labels = Sets.join(found), np.repeat(np.arange(len(sizes)), [len(part) for part in found])
    support, sureness = np.round(rules.bad * weights[labels], 9), np.round(np.concatenate(confidences), 12)
    order = np.lexsort((*rules.items.T[::-1], rules.lengths, -support, -sureness))
    decisions = _cover(packed, rules.items[order], labels[order], weights)
    used = dict.fromkeys(name for decision in decisions for name in decision.rule.parameters)
    return RuleList(decisions, weights.tolist(), complete, [dataset.parameters[dataset.index[name]] for name in used])


def _cover(packed: Packed, rules: Ints, labels: Ints, weights: Floats) -> list[Decision]:
    """Keep each rule that is right on a unit that is left, and cut the list where its error is least."""
    left, uncovered = packed.sizes, ~np.zeros(len(packed.word_class), dtype=np.uint64)
    kept: list[tuple[Ints, int]] = []
    wrong, least, cut, rest = 0.0, _default_error(left * weights), 0, left
    for items, label in zip(rules, labels.tolist(), strict=True):
        met = packed.meet(items)
        if not (taken := packed.per_class(met & uncovered))[label]:
            continue
        kept.append((items, label))
        left, uncovered = left - taken, uncovered & ~met
        wrong += float(taken @ weights - taken[label] * weights[label])
        if (error := wrong + _default_error(left * weights)) < least - 1e-9:
            least, cut, rest = error, len(kept), left
    decisions = [
        Decision(packed.rule(items), label, packed.per_class(packed.meet(items)).tolist())
        for items, label in kept[:cut]
    ]
    default = np.lexsort((packed.sizes, np.round(rest * weights, 9)))[-1]
    return [*decisions, Decision(Rule(()), int(default), rest.tolist())]


def _default_error(left: Floats) -> float:
    return float(left.sum() - left.max())
