"""What a regression can be told."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from yieldminer_algorithms.errors import InputError

Method = Literal["lasso", "ridge"]


@dataclass(frozen=True)
class Options:
    penalties: int | Sequence[float] = 100
    """How many penalties to try, or the penalties themselves, on the scale of scikit-learn's `alpha`."""
    folds: int = 5
    patience: int | None = 6
    """The lasso stops this many penalties after its best held-out error. None follows the whole path."""
    max_terms: int = 300
    """The lasso stops once it uses more terms. Ridge keeps this many, screened inside each fold."""
    standardize: bool = True
    tolerance: float = 1e-4
    """The lasso's duality gap, as a share of the target's variance."""
    effects: int = 15
    """The most terms that one half of the periods may choose for testing."""
    splits: int = 10
    """Halves to choose on. With 0, no effects are estimated."""
    seed: int = 0
    left_out: int = 0
    """Parameters that a selector dropped after seeing these same units. The p-values must allow for them too."""

    def __post_init__(self) -> None:
        least = {"folds": 2, "max_terms": 1, "effects": 1, "splits": 0, "patience": 1, "tolerance": 0}
        for name, limit in least.items():
            if (value := getattr(self, name)) is not None and not value >= limit:
                raise InputError(f"'{name}' must be at least {limit}, not {value}.")
        given = self.penalties if isinstance(self.penalties, Sequence) else [self.penalties]
        if not given or not all(0 < penalty < float("inf") for penalty in given):
            raise InputError("'penalties' must be a count of at least 1, or a list of numbers above 0.")
