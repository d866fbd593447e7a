import polars as pl
from yieldminer_pareto import ParetoSettings, vital_few

from yieldminer_workers.tables.table import Table


def test_values_are_listed_until_they_cover_the_share():
    table = Table.of(pl.DataFrame({"defect": ["mura"] * 6 + ["dot"] * 3 + ["crack", None]}))
    assert vital_few(table, ParetoSettings(column="defect")).counts == {"mura": 6, "dot": 3}
    assert vital_few(table, ParetoSettings(column="defect", share=0.6)).counts == {"mura": 6}
