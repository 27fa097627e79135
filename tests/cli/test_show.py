import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from support.cli import castings, refusal, run
from support.models import problem, small

import rbfgrow
from rbfgrow.modelling.explanation import effect_of, ranked_inputs

RELEASE_1 = Path(__file__).parents[1] / "storage/format_1/ff1e547"


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """y = 3 a + b with unit variances, so a has nine tenths of the variance."""
    rng, path = np.random.default_rng(1000), tmp_path_factory.mktemp("show") / "model.nc"
    frame = pd.DataFrame(rng.normal(size=(600, 3)), columns=["idle", "b", "a"])
    frame["y"], frame["batch"] = 3 * frame.a + frame.b + rng.normal(0, 0.1, 600), frame.index // 20
    rbfgrow.save(rbfgrow.fit_table(frame, target="y", group="batch"), path)
    return path


def test_inputs_by_importance_the_error_and_the_split(fitted):
    text, model = run("show", fitted).stdout, rbfgrow.load(fitted)
    shares = dict(re.findall(r"(?m)^  (\w+) +([\d.]+)%", text))
    assert list(shares) == ["a", "b"]
    assert float(shares["a"]) == pytest.approx(90, abs=3)
    assert "ignores 'idle'" in text and "batch" in text
    assert f"RMSE {model.held_out['y']['rmse']:.4g}" in text


def test_an_effect_has_the_true_slope_and_a_band_as_wide_as_the_noise(fitted):
    effect = effect_of(rbfgrow.load(fitted), 2, 0.9)
    assert np.polyfit(effect.codes, effect.answers[:, 0], 1)[0] == pytest.approx(3, abs=0.05)
    assert np.median(np.diff(effect.bounds, axis=1)) == pytest.approx(2 * 1.645 * 0.1, rel=0.25)


def test_an_effect_is_averaged_over_a_category_and_each_target_has_its_own_ranks(tmp_path):
    """x acts in every oil but the commonest, so with the oil fixed at that one it would be flat."""
    rng = np.random.default_rng(1000)
    frame = pd.DataFrame(rng.uniform(size=(300, 2)), columns=["x", "w"])
    frame["oil"] = rng.choice(list("pqr"), 300, p=[0.4, 0.3, 0.3])
    frame["y"] = 9 - 5 * frame.x * (frame.oil != "p") + rng.normal(0, 0.05, 300)
    frame["z"] = frame.w + rng.normal(0, 0.05, 300)
    model = rbfgrow.TableRegressor(target=["y", "z"], max_units=4).fit(frame)
    fall = -np.diff(effect_of(model, 0, 0.9).answers[[0, -1], 0])
    assert fall == pytest.approx(5 * (frame.oil != "p").mean(), rel=0.1)
    ranked = ranked_inputs(model)
    assert set(list(ranked["y"])[:2]) == {0, 2} and ranked["z"][1] > 0.95
    rbfgrow.save(model, tmp_path / "m.nc")
    text = run("show", tmp_path / "m.nc", "-o", tmp_path / "effects.png").stdout
    assert re.search(r"For 'z':\s+input .*\n  w ", text)


def evaluated(text, frame):
    names = {"exp": np.exp, "asinh": np.arcsinh, "tanh": np.tanh, "prediction": {}, "column": frame}
    names |= {"max": np.maximum, "min": np.minimum}
    names |= {name: frame[name].to_numpy() for name in frame}
    exec("\n".join(re.findall(r"(?m)^  (\S+ = .*)", text)).replace("^", "**"), names)
    return np.column_stack(list(names["prediction"].values()))


@pytest.mark.parametrize("name", ["numbers", "two_targets"])
def test_the_formula_of_a_table_model_gives_its_predictions(name):
    path, frame = RELEASE_1 / f"tables/{name}.nc", castings(80)
    days = (pd.to_datetime(frame.poured) - pd.Timestamp(0)).dt.days
    values = evaluated(run("show", path, "--formula").stdout, frame.assign(poured=days))
    assert_allclose(values.squeeze(), rbfgrow.load(path).predict(frame), rtol=1e-7)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_link_bounds_and_gaps_are_stated_and_are_in_the_formula(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(1000).uniform(size=(80, 2)), columns=["a", "b"])
    frame["y"] = np.minimum(np.exp(5 * frame.a + frame.b), 100)
    frame.loc[::8, "b"] = np.nan
    frame.to_csv(table := tmp_path / "t.csv", index=False)
    flags = ("fit", table, "-t", "y", "--units", 1, "--folds", 2, "-o", path := tmp_path / "m.nc")
    column = json.loads(run(*flags, "--link", "identity", "--bounds", "none", "--json").stdout)[
        "columns"
    ]["y"]
    assert (column["link"], column["bounds"]) == ("identity", [None, None])
    summary = run(*flags, "--link", "log", "--bounds", "0.5,100").stdout
    text, model = run("show", path, "--formula").stdout, rbfgrow.load(path)
    for output in (summary, text):
        assert all(fact in output for fact in ("log link", "at least 0.5", "at most 100"))
    assert model.predict_interval(frame).max() == 100
    rows = frame.assign(empty=frame.b.isna(), b=frame.b.fillna(frame.b.median()))
    assert_allclose(
        evaluated(text.replace("b == ''", "1.0 * empty"), rows)[:, 0], model.predict(frame)
    )


@pytest.mark.parametrize("name", ["CompactRBF", "ELM", "SigmoidNetwork"])
def test_the_formula_of_a_bare_estimator_gives_its_predictions(name, tmp_path):
    X, y = problem()
    X[:, 0] = np.exp(4 * X[:, 0])
    rbfgrow.save(model := small(name).fit(X, y), tmp_path / "m.nc")
    frame = pd.DataFrame(X, columns=["x0", "x1", "x2"])
    values = evaluated(run("show", tmp_path / "m.nc", "--formula").stdout, frame)
    assert_allclose(values[:, 0], model.predict(X), atol=1e-6)


@pytest.mark.parametrize("name", ["tables/two_targets", "tables/three_labels", "CompactRBF"])
def test_files_of_release_1_show_what_they_have(name, tmp_path):
    text = run("show", RELEASE_1 / f"{name}.nc", "-o", tmp_path / "effects.png").stdout
    assert "no held-out error" in text and "drawn evenly" in text
    assert np.ptp(Image.open(tmp_path / "effects.png")) > 200


def test_release_1s_importances_come_from_the_ranges():
    model = rbfgrow.load(RELEASE_1 / "tables/numbers.nc")
    assert model.encoding.inputs[next(iter(ranked_inputs(model)["strength"]))].name == "temp"


def test_a_picture_needs_a_pictures_name(fitted):
    assert ".png" in refusal("show", fitted, "-o", fitted)
