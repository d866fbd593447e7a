import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.workers.shaping.support import minutes, table
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.expressions import compile_expression

ROWS = table(
    **{"a": [3, -2], "oven temp": [1.5, None], "yield": [9, 4], "tool": ["A and B", "c"], "^a.*$": [7, 8]},
    start=minutes(0, 60),
    end=minutes(2, 1500),
)


def value_of(text):
    return ROWS.frame.with_columns(result=compile_expression(text, ROWS.columns))["result"].to_list()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`oven temp` * 2 + a", [6, None]),
        ("sqrt(yield) ** a", [27, 0.25]),
        ("log(a) > 0", [True, None]),
        ("1 / (a - 3)", [None, -0.2]),
        ("9 ** 9 ** 9 ** 9", [None, None]),
        ("-2 <= a < 3 AND NOT missing(tool)", [False, True]),
        ("tool in ['A and B', 'x']", [True, False]),
        ("a not in (3, 4)", [False, True]),
        ("coalesce(`oven temp`, 0) if a < 0 else max(a, 5)", [5, 0]),
        ("(end - start) / 60", [2, 1440]),
        ("start >= '2024-03-04 00:30'", [False, True]),
        ("hour(start) + weekday(end)", [1, 3]),
        ("contains(lower(tool), 'a')", [True, False]),
        ("`^a.*$`", [7, 8]),
    ],
)
def test_formulas(text, expected):
    assert value_of(text) == expected


arithmetic = st.recursive(
    st.sampled_from(["a", "2", "0.5", "7"]),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner) | inner.map("abs(-{})".format),
)


@given(arithmetic)
def test_arithmetic_agrees_with_python(text):
    assert math.isclose(value_of(text)[0], eval(text, {"a": 3}), abs_tol=1e-9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("yeild + 1", "Did you mean 'yield'"),
        ("tool + 1", "needs a number"),
        ("a = 3", "compare with =="),
        ("open('x')", "no function 'open'"),
        ("a.real", "no column"),
        ("(a).real", "something other than"),
        ("[a][0]", "something other than"),
        ("start > 'soon'", "not a date"),
        ("-" * 200 + "a", "nested more than"),
        ("a+" * 2000 + "a", "the limit is 2,000"),
    ],
)
def test_anything_else_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        value_of(text)


TOKENS = ["a", "tool", "start", "1", "'x'", "`", '"', "abs", "min", "in", "if", "else", "not", "==", *"()[],+-*/%<.#\\"]


@given(st.lists(st.lists(st.sampled_from(TOKENS), max_size=6).map(" ".join), min_size=20, max_size=20))
def test_any_text_gives_a_column_or_one_line(texts):
    def outcome(text):
        try:
            return len(value_of(text)) == 2
        except InputError as error:
            return "\n" not in str(error)

    assert all(map(outcome, texts))
