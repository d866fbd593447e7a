from datetime import datetime

import numpy as np
import polars as pl
import pytest

from yieldminer_workers.tables.reading import ReadOptions, read_table


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("cba/breast-cancer-wisconsin.data", (699, 11)),
        ("cba/iris.csv", (150, 5)),
        ("cba/pima-indians-diabetes.csv", (768, 9)),
        ("cba/tic-tac-toe.data", (958, 10)),
        ("cba/wine.csv", (178, 14)),
        ("control_charts/SyntheticControl_TRAIN.tsv", (300, 61)),
        ("pistonrings/pistonrings.txt.gz", (200, 3)),
    ],
)
def test_shapes(data, name, shape):
    assert read_table(str(data / name)).frame.shape == shape


@pytest.mark.parametrize(
    "name",
    ["secom/secom.csv.gz", "chemical/process.csv", "steel_plates/faults.csv", "gametes/epistasis_missing.tsv.gz"],
)
def test_clean_files_match_polars(data, name):
    separator = "\t" if "tsv" in name else ","
    expected = pl.read_csv(
        data / name, separator=separator, infer_schema_length=None, try_parse_dates=True, null_values="NA"
    )
    assert read_table(str(data / name)).frame.to_dicts() == expected.to_dicts()


@pytest.mark.parametrize(("pattern", "skipped"), [("nist/*.dat", 60), ("tennessee_eastman/*.dat", 0)])
def test_aligned_columns_match_numpy(data, pattern, skipped):
    paths = list(data.glob(pattern))
    assert len(paths) == 5
    for path in paths:
        np.testing.assert_array_equal(read_table(str(path)).frame.to_numpy(), np.loadtxt(path, skiprows=skipped))


def test_moulding(data):
    moulding = read_table(str(data / "moulding/moulding.csv.gz")).frame
    assert moulding.height == 7861
    assert moulding["upper_workpiece_id", "time", "weight"].row(1) == ("4901", datetime(2024, 6, 5, 15, 51, 36), 85.559)
    assert (moulding["upper_workpiece_id"] == "unrecorded").any()
    screws = read_table(str(data / "moulding/screw_driving.csv.gz")).frame
    assert (screws.height, (screws["workpiece_result"] == "NOK").sum()) == (14_882, 904)


def test_exports(data):
    cell = read_table(str(data / "exports/pec_Test25205.csv"))
    # Every line ends in a comma, which makes a 37th column with neither name nor values.
    assert cell.frame.shape == (489, 36)
    assert cell.frame["Shelf", "Real Time", "Voltage (V)"].row(0) == ("014", datetime(2026, 1, 8, 17, 45, 8), 3.6824952)
    cycle = read_table(str(data / "exports/lower_workpiece_cycle_00002.txt"))
    assert (cycle.frame.height, cycle.frame.row(0)) == (498, (0, 1200, 55, 117.5, 52.2))
    assert [column.unit for column in cycle.columns.values()] == ["s", "bar", "bar", "cm³", "cm³/s"]
    book = str(data / "exports/custom_data_003.xls")
    shapes = [read_table(book, ReadOptions(sheet=sheet)).frame.shape for sheet in ("Info", "2", "3", None)]
    assert shapes == [(1, 10), (14, 5), (29, 19), (2943, 11)]
