"""`fit_table`, and what its model does in the table's own units."""

import numpy as np
import pandas as pd
import pytest
from support.cli import castings

import rbfgrow
from rbfgrow import InputError, fit_table

pytestmark = pytest.mark.filterwarnings("ignore:.*(looks like a time|outside the training range)")
FRAME = castings(300)
LABELLED = FRAME[["temp", "carbon"]].assign(y=np.where(FRAME.temp > 1400, "hot", "cold"))


@pytest.mark.parametrize("targets", [["strength"], ["strength", "carbon"]])
def test_the_gradient_equals_finite_differences_in_the_tables_units(targets):
    model = fit_table(FRAME, targets, drop="poured", algorithm="ErrCor", units=2, split="random")
    rows = FRAME[:5]
    above, below = (model.predict(rows.assign(temp=rows.temp + step)) for step in (0.01, -0.01))
    slopes = model.gradient(rows)
    np.testing.assert_allclose(slopes[..., 0], (above - below) / 0.02, rtol=1e-5, atol=1e-9)
    assert np.isnan(slopes[..., 1]).all()  # the category


def test_partial_fit_takes_rows_in_the_tables_units(tmp_path):
    fit_table(FRAME, "strength", drop="poured", algorithm="RANEKF", output=tmp_path / "m.nc")
    model, twin = rbfgrow.load(tmp_path / "m.nc"), rbfgrow.load(tmp_path / "m.nc")
    new = castings(300, seed=1001)
    new["strength"] += 30
    before = np.abs(model.predict(new) - new.strength).mean()
    model.partial_fit(new)
    assert np.abs(model.predict(new) - new.strength).mean() < 0.7 * before
    twin.partial_fit(new.drop(columns="strength"), new.strength)
    np.testing.assert_array_equal(twin.predict(new), model.predict(new))
    assert model.held_out == {}


def test_the_saved_model_keeps_its_figures_and_its_intervals(tmp_path):
    model = fit_table(FRAME, "strength", max_units=3, split="random", output=tmp_path / "m.nc")
    loaded, new = rbfgrow.load(tmp_path / "m.nc"), castings(1000, seed=1001)
    assert isinstance(loaded, rbfgrow.TableModel)
    assert (loaded.held_out, loaded.split) == (model.held_out, model.split)
    assert loaded.importances_["strength"]["temp"] > 0.9
    lower, upper = loaded.predict_interval(new).T
    assert 0.83 < np.mean((lower <= new.strength) & (new.strength <= upper)) < 0.97
    assert not hasattr(loaded, "partial_fit")


def test_a_row_of_weight_zero_is_no_row():
    spoilt = pd.concat([FRAME.assign(w=2), FRAME[:50].assign(temp=1e5, strength=-1e5, w=0)])
    flags = {"algorithm": "Linear", "weight": "w"}
    with_them, without = (fit_table(t, "strength", **flags) for t in (spoilt, FRAME.assign(w=2)))
    assert with_them.held_out == without.held_out
    np.testing.assert_array_equal(with_them.predict(FRAME), without.predict(FRAME))


def test_weights_count_in_the_fit_and_in_the_error():
    table = FRAME.assign(w=np.where(FRAME.strength > 50, 9, 1))
    model = fit_table(table[:200], "strength", weight="w", test=table[200:], algorithm="Mean")
    mean = np.average(table.strength[:200], weights=table.w[:200])
    expected = np.average((table.strength[200:] - mean) ** 2, weights=table.w[200:]) ** 0.5
    assert model.held_out["strength"]["rmse"] == pytest.approx(expected)
    assert "coverage" not in model.held_out["strength"]
    with pytest.warns(UserWarning, match="takes no weights"):
        fit_table(table, "strength", weight="w", algorithm="ELM")


def test_two_groups_are_enough():
    table = FRAME.assign(rig=["a", "b"] * 150)
    model = fit_table(table, "strength", group="rig", algorithm="OLS", max_units=3)
    assert model.split == "2 folds, by rig"


def test_a_parameter_of_the_regressor_alone_still_classifies_by_least_squares():
    model = fit_table(LABELLED, "y", units=1, param={"alpha": 0.1})
    assert model.estimator.estimator.alpha == 0.1
    assert np.mean(model.predict(LABELLED) == LABELLED.y) > 0.9


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"units": 2, "max_units": 3}, "^units .* max_units"),
        ({"folds": 1}, "^folds .* from 2"),
        ({"folds": 3, "test": LABELLED[:20]}, "^test and folds"),
        ({"loss": "robust"}, "^loss is for regression"),
        ({"class_weight": {"warm": 3}}, "the labels are"),
        ({"class_weight": "balanced", "algorithm": "ELM"}, "algorithm='CompactRBF-classifier'"),
        ({"algorithm": "Logistic", "output": "m.nc"}, "cannot be saved"),
    ],
)
def test_a_mistake_is_worded_for_python(flags, message):
    with pytest.raises(InputError, match=message):
        fit_table(LABELLED, "y", **flags)


def test_partial_fit_takes_labels():
    model = fit_table(LABELLED, "y", algorithm="RANEKF")
    swapped = LABELLED.assign(y=LABELLED.y.map({"hot": "cold", "cold": "hot"}))
    for _ in range(3):
        model.partial_fit(swapped)
    assert np.mean(model.predict(swapped) == swapped.y) > 0.8
    with pytest.raises(InputError, match="one of the labels"):
        model.partial_fit(LABELLED.assign(y="tepid"))


def test_what_the_reader_notes_comes_as_a_warning_unless_it_was_asked_for():
    table = FRAME.assign(rig=1, temp=FRAME.temp.mask(FRAME.index % 30 == 0, -200))
    with pytest.warns(UserWarning, match="'(rig|temp)'") as caught:
        fit_table(table, "strength", drop="carbon", time="poured", algorithm="Mean", folds=2)
    notes = " ".join(str(warning.message) for warning in caught)
    assert "Left out 'rig'" in notes
    assert "markers='none'" in notes
    assert "'carbon'" not in notes
    assert "'poured'" not in notes


@pytest.mark.parametrize("file", [{"output": "absent/m.nc"}, {"plot": "absent/m.png"}])
def test_a_file_that_cannot_be_written_is_refused_before_the_fit(file):
    with pytest.raises(InputError, match="no folder absent"):
        fit_table(LABELLED, "y", **file)


def test_no_rows_give_no_predictions():
    model = fit_table(FRAME, "strength", drop="poured", algorithm="ELM", units=2)
    assert model.predict(FRAME[:0]).shape == (0,)


@pytest.mark.parametrize("loss", ["squared_error", "robust"])
def test_more_than_a_few_wild_rows_are_named_and_the_robust_loss_is_offered(loss):
    x = np.linspace(0, 1, 200)
    y = x + np.random.default_rng(1000).normal(0, 0.01, 200) + 50 * (np.arange(200) % 33 == 9)
    table = pd.DataFrame({"x": x, "y": y})
    with pytest.warns(UserWarning, match="rows 7, 40, 73, 106, 139, 172") as caught:
        fit_table(table[3:], "y", test=table[:3], units=1, param={"loss": loss})
    assert any("loss='robust'" in str(note.message) for note in caught) == (loss != "robust")
