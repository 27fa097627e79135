"""The held-out error holds on new rows, and so do the intervals."""

import runpy
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rbfgrow import TableRegressor, fit_table

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/honest_error.py"))
QUICK = {"algorithm": "ELM", "units": 20}


def tables(case):
    return BENCHMARK[case](np.random.default_rng(1000))


def fitted(table, **flags):
    """The model, and its warnings as one text."""
    with warnings.catch_warnings(record=True, action="always") as notes:
        model = fit_table(table, "y", **flags)
    return model, " ".join(str(note.message) for note in notes)


def flattery(model, new, figure="rmse"):
    with warnings.catch_warnings(action="ignore"):
        error = np.sqrt(np.mean((model.predict(new) - new.y) ** 2))
    return error / model.held_out["y"][figure]


def plain(n_rows=300):
    rng = np.random.default_rng(1000)
    rows = pd.DataFrame(rng.uniform(size=(n_rows, 2)), columns=["a", "b"])
    return rows.assign(y=np.sin(4 * rows.a) + rows.b + rng.normal(0, 0.1, n_rows))


def test_repeated_measurements_are_held_out_together():
    table, new = tables("repeats")
    model, _ = fitted(table, folds=3, max_units=6)
    assert model.split == "3 folds, at random, with repeats kept together"
    assert flattery(model, new) < 2


def test_wild_cells_are_named_and_spoil_neither_the_model_nor_its_range():
    table = plain(900)
    table, new = table[:300].copy(), table[300:]
    table.loc[10, "y"], table.loc[20, "a"] = 1000, 80
    model, notes = fitted(table, folds=2, max_units=3)
    assert "rows 11, 21." in notes
    assert model.held_out["y"]["rmse"] > 50
    assert 0.5 < flattery(model, new, "rmse_without_distrusted") < 2
    assert model.encoding.inputs[0].high < 1


@pytest.mark.parametrize(
    ("case", "flag", "split"),
    [
        ("grouped", {"group": "batch"}, "5 folds, by batch"),
        ("steady_drift", {"time": "hour"}, "the latest of 5 folds, forward in hour"),
        ("growing_drift", {"time": "hour"}, "the latest of 5 folds, forward in hour"),
    ],
)
def test_dependent_rows_are_held_out_together_with_or_without_their_column(case, flag, split):
    table, new = tables(case)
    (column,) = flag.values()
    model, _ = fitted(table, **flag, **QUICK)
    assert model.split == split
    assert column not in [column.name for column in model.encoding.inputs]
    assert flattery(model, new) < 2
    assert fitted(table, **QUICK)[0].split.endswith(column)
    assert "by blocks of neighbouring rows" in fitted(table.drop(columns=column), **QUICK)[0].split
    assert fitted(table, split="random", **QUICK)[0].split.endswith("at random")


def test_a_drift_is_noted():
    model, notes = fitted(tables("growing_drift")[0], time="hour", folds=4, **QUICK)
    assert model.split == "the latest of 4 folds, forward in hour"
    assert "grows with time" in notes


def test_intervals_that_a_drift_outruns_are_widened():
    table = tables("growing_drift")[0][::6]
    model, _ = fitted(table, time="hour", max_units=1, folds=3)
    assert model.held_out["y"]["coverage"] < 0.5 and coverage(model, table[-60:]) > 0.9


@pytest.mark.parametrize("order", [None, "y", "a"])
def test_independent_rows_get_no_note_however_they_are_sorted(order):
    table = plain().sort_values(order) if order else plain()
    model, notes = fitted(table, **QUICK)
    assert (model.split, notes) == ("60 of 300 rows, at random", "")


def test_a_steady_process_is_judged_on_all_its_forward_folds():
    model, notes = fitted(plain().assign(t=range(300)), time="t", **QUICK)
    assert (model.split, notes) == ("5 folds, forward in t", "")


def coverage(model, new):
    with warnings.catch_warnings(action="ignore"):
        lower, upper = model.predict_interval(new).T
    return np.mean((lower <= new.y) & (new.y <= upper))


def test_new_batches_bear_out_the_error_and_the_intervals():
    table = pd.read_csv(Path(__file__).parents[1] / "tabular/inputs/batches.csv")
    model, _ = fitted(table, max_units=2, folds=3)
    assert model.split == "3 folds, by batch"
    # New batches with the table's own slopes, and offsets that are spread as its are.
    terms = table[["a", "b"]].join(pd.get_dummies(table.batch, dtype=float))
    slopes, offsets = np.split(np.linalg.lstsq(terms, table.y)[0], [2])
    new, rng = plain(1000).assign(batch="new"), np.random.default_rng(1001)
    new["y"] = new[["a", "b"]] @ slopes + rng.normal(offsets.mean(), offsets.std(ddof=1), 1000)
    assert flattery(model, new) < 2 and coverage(model, new) > 0.8


def test_later_rows_of_a_drifting_process_bear_out_the_error_and_the_intervals():
    rows = plain(360).assign(day=pd.date_range("2024-01-01", periods=360))
    rows["y"] += (np.arange(360) / 200) ** 2
    model, _ = fitted(rows[:300], max_units=3, folds=3)
    assert model.split.endswith("forward in day")
    assert flattery(model, rows[300:]) < 2 and coverage(model, rows[300:]) > 0.8


def test_the_large_values_of_a_target_over_decades_are_not_called_faults():
    rows = plain(150).eval("y = exp(9 * a + y)")
    with warnings.catch_warnings(action="error"):
        assert TableRegressor(target="y", max_units=2).fit(rows).estimator_.link_ == "log"


def test_a_reading_at_the_median_does_not_suffer_from_the_blanks():
    rng = np.random.default_rng(1000)
    gauge, trim = rng.uniform(0, 100, 120), rng.uniform(0, 1, 120)
    flow = 0.2 * gauge + 3 * trim + rng.normal(0, 0.3, 120)
    table = pd.DataFrame({"gauge": np.where(gauge > 80, np.nan, gauge), "trim": trim})
    model = TableRegressor(max_units=3).fit(table, flow)
    middle = table.gauge.median()
    with pytest.warns(UserWarning, match="empty"):
        predicted = model.predict({"gauge": [middle, np.nan], "trim": [0.5, 0.5]})
    np.testing.assert_allclose(predicted, [0.2 * middle + 1.5, 19.5], atol=0.6)


@pytest.mark.parametrize("tick", ["x", 1])
def test_a_blank_among_ticks_has_the_interval_of_any_row(tick):
    rows = plain(900).assign(coated=pd.Series([tick, None, None] * 300))
    rows["y"] += 2 * rows.coated.notna()
    model = TableRegressor(target="y", max_units=3).fit(rows[:150])
    blank = rows[150:].query("coated.isna() and 0.1 < a < 0.9 and 0.1 < b < 0.9")
    with warnings.catch_warnings(action="error"):
        widths = np.ptp(model.predict_interval(blank), axis=1)
    assert widths.mean() == pytest.approx(2 * 1.645 * 0.1, rel=0.25)
    assert coverage(model, blank) >= 0.8
    assert coverage(model, rows[150:].assign(coated="no" if tick == "x" else 0)) >= 0.8


def test_blanks_that_mean_none_are_as_sure_as_any_row_but_only_as_training_had_them():
    rows = plain(900).assign(garage=["brick", "wood", None] * 300)
    rows["door"] = pd.Series(["roller", "swing"] * 450).where(rows.garage.notna())
    rows["y"] += rows.garage.map({"brick": 3, "wood": 2}).fillna(0) + (rows.door == "roller")
    model, new = TableRegressor(target="y", max_units=3).fit(rows[:150]), rows[150:]
    blank, filled = new[new.garage.isna()], new.dropna()
    with warnings.catch_warnings(action="ignore"):
        widths = np.ptp(model.predict_interval(blank), axis=1)
    assert np.median(widths) == pytest.approx(2 * 1.645 * 0.1, rel=0.25)
    for own in (blank, filled.assign(garage="steel"), filled.assign(door=None)):
        assert coverage(model, own) >= 0.8


def test_a_category_that_a_fold_lacks_is_not_held_out_as_a_blank():
    rows = plain(120).assign(garage=["brick", None] * 60)
    rows["y"] += 2 * rows.garage.notna()
    test = rows[80:].dropna().assign(garage="steel")
    assert fitted(rows[:80], test=test, units=2)[0].held_out["y"]["coverage"] >= 0.8


def test_a_gap_widens_an_interval_in_proportion_under_the_log_link():
    rows = plain(900).eval("y = exp(8 * a + y)")
    model = TableRegressor(target="y", max_units=3, link="log").fit(rows[:150])
    new = rows[150:].assign(b=np.nan)
    with warnings.catch_warnings(action="ignore"):
        lower, upper = model.predict_interval(new).T
    # The gap alone hides a factor of e, and the noise one of 1.4.
    assert np.exp(1) < np.median(upper / lower) < 6 and lower.min() > 0
    assert min(coverage(model, own) for own in (new[new.a < 0.2], new[new.a > 0.8])) >= 0.8


def test_large_values_that_recur_count_in_the_mean_of_a_table_too():
    rows = plain(200)
    y = rows.y + 100 + 30_000 * (np.arange(200) % 50 == 0)
    with pytest.warns(UserWarning, match="loss='robust'"):
        model = TableRegressor(max_units=1).fit(rows[["a", "b"]], y)
    assert model.predict(rows).mean() == pytest.approx(y.mean(), rel=0.15)


@pytest.mark.parametrize("n_blanks", [0, 3, 40])
def test_intervals_hold_for_empty_cells_and_unseen_categories(n_blanks):
    rng, rows = np.random.default_rng(1001), plain(1200)
    rows["twin"] = rows.a + rng.normal(0, 0.1, 1200)
    rows["alloy"] = rng.choice(list("pqr"), 1200, p=[0.6, 0.3, 0.1])
    rows["y"] += rows.twin + rows.alloy.map({"p": 0, "q": 1, "r": -2})
    table, new = rows[:200].copy(), rows[200:]
    table.loc[table.index < n_blanks, ["a", "alloy"]] = np.nan
    model = TableRegressor(target="y", max_units=3).fit(table)
    for empty in (["a"], ["b"], ["alloy"], ["a", "twin"], ["a", "b", "twin", "alloy"]):
        assert coverage(model, new.assign(**dict.fromkeys(empty, np.nan))) >= 0.8, empty
    assert coverage(model, new.query("alloy == 'p'").assign(alloy="new").eval("y = y + 2")) >= 0.8
    assert coverage(model, new) < 0.98
