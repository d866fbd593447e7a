"""The lasso: a cross-validated model, and a choice of terms on each half of the periods."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.regression.model import Model, best_step, fold_trainings, penalty_grid
from yieldminer_algorithms.regression.options import Options
from yieldminer_algorithms.regression.paths import Path, Search, solve
from yieldminer_algorithms.regression.study import Study, Training, strongest

_CHANCE_TERMS = 5
"""A half stops choosing at the penalty that lets in about this many terms by chance."""


def lasso(study: Study, fold: Ints, halves: Sequence[Training], options: Options) -> tuple[Model, list[Ints]]:
    validation = _Validation(study, fold, options)
    choices = [_choice(half, options) for half in halves]
    solve(study, [validation.search, *choices])
    return validation.model(), [_chosen(choice.paths[0], options.effects) for choice in choices]


class _Validation:
    def __init__(self, study: Study, fold: Ints, options: Options) -> None:
        trainings = fold_trainings(study, fold, options)
        self._penalties = penalty_grid(options, float(np.abs(trainings[-1].score).max()), 1e-3)
        count = len(study.terms)
        # The whole path on a tall table ends with nearly every term, so growing working sets would be wasted.
        whole_path = options.patience is None and count <= min(len(study.dataset), options.max_terms)
        width = count if whole_path or count <= 256 else 160
        paths = [Path(training, self._penalties, width, options.tolerance) for training in trainings]
        self.search = Search(paths, self._is_enough, fold)
        self._fold, self._options = fold, options
        self._errors = np.zeros((len(paths) - 1, len(self._penalties)))

    def _is_enough(self) -> bool:
        *paths, whole = self.search.paths
        step, patience = whole.reached - 1, self._options.patience
        self._errors[:, step] = [path.problem.held_out_errors(path.coefs[step][None])[0] for path in paths]
        if whole.active > self._options.max_terms:
            return True
        if patience is None or step - best_step(self._errors[:, : step + 1]) < patience:
            return False
        # The first terms to enter can be flukes that hide a gain further on. Dozens that do not help settle it.
        return whole.active >= min(30, len(whole.terms) / 2)

    def model(self) -> Model:
        paths = self.search.paths
        steps, errors, caveat = paths[0].reached, self._errors[:, : paths[0].reached], None
        if not all(path.converged for path in paths):
            caveat = "The lasso did not reach its tolerance at every penalty."
        elif paths[-1].active > self._options.max_terms and best_step(errors) == steps - 1:
            caveat = f"The fit was still improving at {self._options.max_terms:,} terms; raise max_terms to go on."
        return Model(self._fold, self._penalties[:steps], errors, [path.lines(0, steps) for path in paths], caveat)


def _choice(half: Training, options: Options) -> Search:
    largest = float(np.abs(half.score).max()) or 1.0
    path = Path(half, largest * np.geomspace(0.9, 1e-3, 50), max(96, 4 * options.effects), options.tolerance)
    by_chance = -ndtri(min(_CHANCE_TERMS / max(int(np.count_nonzero(half.weight)), 1), 0.3) / 2)

    def is_enough() -> bool:
        noise = np.sqrt(path.residual_variance / half.size)
        return bool(path.active >= options.effects or path.penalties[path.reached - 1] <= by_chance * noise)

    return Search([path], is_enough)


def _chosen(path: Path, most: int) -> Ints:
    sizes: Floats = np.abs(path.coefs[path.reached - 1])
    return path.terms[strongest(np.where(sizes > 0, sizes, -1), most)]
