"""The selectors against their peers: warm, from raw floats, on a square, a tall and a wide table.

Peers that need bins get them ready-made, outside their time. Ten columns are planted, and each answer is
compared with the peer's.
"""

import numpy as np
import polars as pl
from fast_select import ReliefF as PeerReliefF
from fast_select import mRMR as PeerMRMR
from mrmrs import mrmr as linear_mrmr
from sklearn.feature_selection import mutual_info_classif

from benchmarks.harness import Comparison, timed
from yieldminer_algorithms import MRMR, InformationGain, ReliefF

SHAPES = [(5_000, 2_000), (20_000, 200), (1_000, 5_000)]
PLANTED = set(range(10))


def line(rows, columns):
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, columns))
    y = (X[:, : len(PLANTED)].sum(axis=1) + rng.normal(size=rows) > 2).astype(int)
    return X, y, (X.argsort(axis=0).argsort(axis=0) * 10 // rows).astype(np.int32)


def best(scores):
    return set(np.argsort(-scores)[: len(PLANTED)].tolist())


def compared(work, peer, target, ours, theirs):
    (our_time, our_top), (their_time, their_top) = timed(ours), timed(theirs)
    found, peer_found = len(our_top & PLANTED), len(their_top & PLANTED)
    answers = f"planted columns in the top 10: {found} and {peer_found}"
    return Comparison(work, peer, our_time, their_time, target, answers, found >= peer_found - 1)


def comparisons(X, y, bins):
    shape, k = f"{len(X):,} x {X.shape[1]:,}", min(50, X.shape[1])
    frame = pl.DataFrame(X)

    def our_mrmr():
        return best(-MRMR(k=k).fit(X, y).ranking_)

    yield compared(
        f"ReliefF, every row, {shape}",
        "fast-select",
        6,
        lambda: best(ReliefF(n_neighbors=10, n_probes=None).fit(X, y).scores_),
        lambda: best(PeerReliefF(n_neighbors=10, backend="cpu").fit(X, y).feature_importances_),
    )
    yield compared(
        f"mRMR, top 50, {shape}",
        "fast-select",
        100,
        our_mrmr,
        lambda: set(PeerMRMR(k, backend="cpu").fit(bins, y).top_features_[:10].tolist()),
    )
    yield compared(
        f"mRMR, top 50, {shape}",
        "mrmrs",
        1,
        our_mrmr,
        lambda: {frame.columns.index(f.name) for f in linear_mrmr(frame, pl.Series(y), k, "classification")[:10]},
    )
    yield compared(
        f"Information gain, {shape}",
        "scikit-learn",
        15,
        lambda: best(InformationGain().fit(X, y).scores_),
        lambda: best(mutual_info_classif(bins, y, discrete_features=True)),
    )


def run():
    list(comparisons(*line(200, 20)))
    for shape in SHAPES:
        yield from comparisons(*line(*shape))
