"""The search for causes: find the best rule, set its units aside, and repeat until none is established."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from yieldminer_algorithms.arrays import Flags
from yieldminer_algorithms.causes.baseline import Baseline
from yieldminer_algorithms.causes.between import BetweenLots
from yieldminer_algorithms.causes.budget import Budget
from yieldminer_algorithms.causes.ladders import PERIOD, Ladder
from yieldminer_algorithms.causes.question import Question, questions
from yieldminer_algorithms.causes.screen import Beam, Screen, Sketch
from yieldminer_algorithms.causes.strata import Strata
from yieldminer_algorithms.causes.trial import Draft, Judge, Trial, Verdict
from yieldminer_algorithms.causes.within import WithinLots
from yieldminer_algorithms.data import Dataset
from yieldminer_algorithms.data.lots import with_lots
from yieldminer_algorithms.intervals import effect

MOST_RULES = 20
_OBVIOUS = -10.0
"""The log adjusted p-value below which a rule is taken without searching all combinations afresh."""


@dataclass(frozen=True)
class Options:
    alpha: float = 0.05
    """The chance of stating any false cause."""
    max_conditions: int = 3


@dataclass(frozen=True)
class Findings:
    established: list[Verdict]
    """In the order found."""
    left: list[Question]
    """Each question, without the units that were set aside."""
    unproven: list[Verdict]
    """The best rules among those units."""
    cut_short: bool = False


class Search:
    """Everything about a dataset that the outcome does not change, kept for repeated searches."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.screen = Screen(dataset)
        self.strata = Strata.of(dataset.units)
        self._ladders: dict[int, Ladder] = {}

    @classmethod
    def of(cls, dataset: Dataset) -> "Search":
        return dataset.shared("search", lambda: cls(with_lots(dataset)))

    def run(self, options: Options, kept: Flags | None = None) -> Findings:
        """Search all units, or only those `kept`."""
        findings, found, runners_up = Findings([], [], []), list[Verdict](), list[Draft]()
        for group in questions(self.dataset.units, kept):
            while len(found) < MOST_RULES:
                asked = [question.given(verdict.cover for verdict in found) for question in group]
                best, unproven = self._round(asked, findings.established, runners_up, options)
                if best is None:
                    findings.left.extend(asked)
                    findings.unproven.extend(
                        v for v in unproven if not self._is_echo(v, group[0].kept, findings.established)
                    )
                    break
                if not self._is_echo(best, group[0].kept, findings.established):
                    findings.established.append(best)
                found.append(best)
        return replace(findings, cut_short=len(found) == MOST_RULES)

    def _is_echo(self, verdict: Verdict, everyone: Flags, found: list[Verdict]) -> bool:
        """Whether a rule only stands out because earlier causes' units were taken away, or held fixed."""
        named = {column for earlier in found for column in earlier.columns}
        if not found or any(verdict.columns == earlier.columns for earlier in found):
            return False
        if (
            len(verdict.columns) > 1
            and verdict.columns <= named
            and not any(verdict.columns < e.columns for e in found)
        ):
            return True
        units, cover = self.dataset.units, verdict.cover[everyone]
        values, groups = verdict.judge.question.badness[everyone], units.product_group[everyone]
        plain = effect(values, cover, [], groups, units.lot[everyone])
        if verdict.columns & named:
            return plain.low <= 0
        fixed = [earlier.cover[everyone] for earlier in found]
        return min(plain.value, effect(values, cover, fixed, groups, units.lot[everyone]).value) <= 0

    def drafts(self, sketches: Sequence[Sketch]) -> list[Draft]:
        items, dataset = self.screen.items, self.dataset
        new = sorted({int(items.column[item]) for sketch in sketches for item in sketch} - self._ladders.keys())
        for column, values in zip(new, dataset.collect(new) if new else (), strict=True):
            self._ladders[column] = Ladder.of(column, "category" if dataset.is_category[column] else "number", values)

        def part(item: int) -> tuple[Ladder, Flags]:
            ladder = self._ladders[int(items.column[item])]
            return ladder, items.condition(item, dataset.parameters).holds(
                ladder.values, dataset.parameters[ladder.column]
            )

        return [[part(item) for item in sketch] for sketch in sketches]

    def judges(self, question: Question) -> tuple[WithinLots, BetweenLots | None]:
        between = BetweenLots.of(question, self.dataset.units)
        return WithinLots(question, self.strata, between), between

    def trial(self, judge: Judge, found: Sequence[Verdict], options: Options) -> Trial:
        pool = np.ones(len(self.dataset.parameters), dtype=bool) if isinstance(judge, WithinLots) else self.is_clumped
        named = {column for verdict in found for column in verdict.columns}
        budget = Budget(judge.name, judge.question.budget, pool, self.dataset.is_category, named)
        return Trial(judge, budget, options.alpha, {verdict.columns for verdict in found})

    @cached_property
    def is_clumped(self) -> Flags:
        return np.isin(np.arange(len(self.dataset.parameters)), self.screen.items.column[self.screen.clumped])

    @cached_property
    def _clock(self) -> Ladder | None:
        units = self.dataset.units
        clock = Ladder.of(PERIOD, "period", units.clock)
        return clock if units.clock_kind != "none" and len(clock.cuts) else None

    def _round(
        self, asked: list[Question], found: list[Verdict], runners_up: list[Draft], options: Options
    ) -> tuple[Verdict | None, list[Verdict]]:
        """The best established rule, or else the rules that fell short. `runners_up` carries over between rounds."""
        unproven: list[Verdict] = []
        searches = [self._stages(question, found, runners_up, options) for question in asked if question.answerable]
        for number, stage in enumerate(zip(*searches, strict=True)):
            tried = [pair for part in stage for pair in part]
            bar = _OBVIOUS if number == 0 else 0
            if established := [(trial, v) for trial, v in tried if v.log_p < bar and trial.establishes(v)]:
                return self._completed(*min(established, key=lambda pair: pair[1].log_p), options), []
            unproven += [verdict for _, verdict in tried if verdict.log_p < 0 and number > 0]
        return None, unproven

    def _completed(self, trial: Trial, verdict: Verdict, options: Options) -> Verdict:
        """Searches a rule's own units for a missing condition, so that half of a cause is not stated as the whole."""
        while (
            isinstance(trial.judge, WithinLots)
            and len(verdict.conditions) == len(verdict.terms) < options.max_conditions
        ):
            inside = Baseline(trial.judge.question.without(~verdict.cover), np.zeros_like(self.strata.stratum))
            longer = trial.completed(verdict, self.drafts(Beam(self.screen, inside).singles()[:3]))
            if longer is verdict:
                break
            verdict = longer
        return verdict

    def _stages(
        self, question: Question, found: list[Verdict], runners_up: list[Draft], options: Options
    ) -> Iterator[list[tuple[Trial, Verdict]]]:
        """Cheap searches come first; a later one runs only when those before it establish nothing."""
        within, between = self.judges(question)
        beam, longest = Beam(self.screen, within), options.max_conditions

        def tried(judge: Judge, drafts: list[Draft]) -> list[tuple[Trial, Verdict]]:
            trial = self.trial(judge, found, options)
            return [(trial, verdict) for verdict in trial.verdicts(drafts)]

        levels = self.drafts(beam.singles(self.screen.is_level))
        dated = [[(self._clock, question.kept), *level] for level in levels if self._clock is not None]
        of_lots = tried(between, self._lot_drafts(between, longest)) if between and len(self.screen.clumped) else []
        yield tried(within, [*self.drafts(beam.singles()), *runners_up, *dated]) + of_lots if found else []
        runners_up[:] = self.drafts(beam.grown(longest))
        yield tried(within, [*self.drafts(beam.singles()), *runners_up, *dated]) + of_lots
        yield tried(within, self.drafts(beam.all_pairs(longest))) if longest > 1 else []

    def _lot_drafts(self, between: BetweenLots, longest: int) -> list[Draft]:
        drafts = self.drafts(between.propose(self.screen, longest))
        if (clock := self._clock) is not None:
            for level, rungs in between.propose_periods(self.screen, clock):
                drafts.append([*self.drafts([(level,)])[0], (clock, rungs[clock.rungs])])
        return drafts
