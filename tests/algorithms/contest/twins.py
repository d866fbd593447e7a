"""Each classifier and its grid in scikit-learn. The tests and the benchmark share them."""

from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from yieldminer_algorithms.contest.network import EPOCHS
from yieldminer_algorithms.contest.trees import FOREST_TREES, LEARNING_RATE, LEAST_LEAF, forest_leaf


def twin(name, setting, X, y):
    """For standardised X, units by terms, of at most seven terms."""
    trees = {"min_samples_leaf": LEAST_LEAF, "random_state": 0}
    makers = {
        "tree": lambda: DecisionTreeClassifier(**trees),
        "pruned_tree": lambda complexity: DecisionTreeClassifier(ccp_alpha=complexity * 2 * y.var(), **trees),
        "boosting": lambda depth, count: GradientBoostingClassifier(
            max_depth=depth, n_estimators=count, learning_rate=LEARNING_RATE, **trees
        ),
        "network": lambda width, decay: MLPClassifier(
            (width,), "tanh", solver="lbfgs", alpha=decay, max_iter=EPOCHS, random_state=0
        ),
        "forest": lambda share: RandomForestClassifier(
            FOREST_TREES, max_features=share, min_samples_leaf=forest_leaf(len(y)), random_state=0
        ),
        "radial_svm": lambda gamma, C: SVC(C=C, gamma=gamma / X.shape[1], class_weight="balanced"),
        "linear_svm": lambda C: LinearSVC(C=C, dual=False, class_weight="balanced"),
        "logistic": lambda degree, ridge: make_pipeline(
            PolynomialFeatures(degree, include_bias=False),
            LogisticRegression(C=1 / ridge, solver="newton-cholesky", tol=1e-6),
        ),
        "qda": lambda shrinkage: QuadraticDiscriminantAnalysis(reg_param=shrinkage),
    }
    return makers[name](*setting.values())


def scores_of(fitted, X):
    return fitted.decision_function(X) if hasattr(fitted, "decision_function") else fitted.predict_proba(X)[:, 1]
