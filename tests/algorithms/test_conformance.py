"""scikit-learn's checks, over every estimator that the package exports."""

from sklearn.base import BaseEstimator
from sklearn.utils.estimator_checks import parametrize_with_checks

import yieldminer_algorithms

EXPORTED = [getattr(yieldminer_algorithms, name) for name in yieldminer_algorithms.__all__]


@parametrize_with_checks([kind() for kind in EXPORTED if isinstance(kind, type) and issubclass(kind, BaseEstimator)])
def test_estimator(estimator, check):
    check(estimator)
