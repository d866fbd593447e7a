"""All class rules of up to three of 400 items, against pyfim.

Yieldminer starts from a boolean matrix. pyfim gets ready-made transactions, outside its time, and is told that
only the class may be a rule's head. It runs FP-growth, which is faster here than its Apriori.
"""

import fim
import numpy as np

from benchmarks.harness import Comparison, timed
from yieldminer_algorithms import mine_class_rules

SHAPES = [(5_000, 400), (20_000, 200), (400, 500)]
CONFIDENCE = 0.5


def line(rows, columns):
    """Each item holds for a fifth of the units; one pair and one triple cause scrap."""
    rng = np.random.default_rng(rows)
    items = rng.random((rows, columns)) < 0.2
    causes = items[:, :2].all(axis=1) | items[:, 2:5].all(axis=1)
    return items, rng.random(rows) < np.where(causes, 0.7, 0.05)


def compared(items, is_bad):
    min_count, head = max(len(items) // 500, 5), items.shape[1]
    transactions = [np.flatnonzero(row).tolist() for row in np.column_stack([items, is_bad])]
    options = {"supp": -min_count, "conf": 100 * CONFIDENCE, "zmin": 2, "zmax": 4, "mode": "o", "report": "ab"}
    our_time, ours = timed(
        lambda: mine_class_rules(items, is_bad, min_count=min_count, min_confidence=CONFIDENCE, max_length=3)
    )
    their_time, theirs = timed(lambda: fim.fpgrowth(transactions, "r", appear={None: "a", head: "c"}, **options))
    same = set(ours) == {(tuple(sorted(body)), bad, units - bad) for _, body, bad, units in theirs}
    answers = f"{len(ours):,} and {len(theirs):,} rules, {'the same' if same else 'not the same'}"
    work = f"Class rules up to 3 items, {len(items):,} units x {head:,} items"
    return Comparison(work, "pyfim", our_time, their_time, 500, answers, same and len(ours) > 0)


def run():
    compared(*line(200, 20))
    for shape in SHAPES:
        yield compared(*line(*shape))
