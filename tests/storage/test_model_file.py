import dataclasses
import errno
import json
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge
from support.models import HOSTILE, REGRESSORS, SEQUENTIAL, problem, small, table_codes, table_model

import rbfgrow
from rbfgrow import load, save
from rbfgrow.errors import InputError
from rbfgrow.storage.classes import MODULES, is_listed, listed_class
from rbfgrow.storage.container import read_container, write_container


def assert_same(actual, expected):
    """Equal in type and value, all the way down, private attributes included."""
    assert type(actual) is type(expected)
    if isinstance(expected, BaseEstimator) or dataclasses.is_dataclass(expected):
        # The networks of `path_shapes` are left out on purpose: they would multiply a file's size.
        saved = {key: value for key, value in vars(expected).items() if key != "_path"}
        assert_same(dict(sorted(vars(actual).items())), dict(sorted(saved.items())))
    elif isinstance(expected, dict):
        assert_same(list(actual.items()), list(expected.items()))
    elif isinstance(expected, list | tuple):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray | np.generic):
        assert_array_equal(actual, expected, strict=True)
    else:
        assert repr(actual) == repr(expected)


def round_trip(model, folder):
    save(model, folder / "model.nc")
    return load(folder / "model.nc")


@pytest.fixture
def saved(tmp_path):
    save(small("ErrCor").fit(*problem()), tmp_path / "model.nc")
    return tmp_path / "model.nc"


@pytest.mark.parametrize("n_outputs", [1, 2])
@pytest.mark.parametrize("name", REGRESSORS)
def test_every_regressor_comes_back_the_same(tmp_path, name, n_outputs):
    X, y = problem(n_outputs=n_outputs)
    frame = pd.DataFrame(X, columns=HOSTILE[-3:])
    model = small(name).fit(frame, y)
    loaded = round_trip(model, tmp_path)
    assert_same(loaded, model)
    for rows in (frame, frame[:1]):
        assert_same(loaded.predict(rows), model.predict(rows))
        if hasattr(model, "staged_predict"):
            assert_same(list(loaded.staged_predict(rows)), list(model.staged_predict(rows)))


@pytest.mark.parametrize("cut", [1, 20, 45])
@pytest.mark.parametrize("name", SEQUENTIAL)
def test_a_stream_can_be_saved_and_resumed(tmp_path, name, cut):
    X, y = problem(120, n_outputs=2)
    model = small(name, max_units=30).fit(X[:cut], y[:cut])
    loaded = round_trip(model, tmp_path)
    assert_same(loaded.partial_fit(X[cut:], y[cut:]), model.partial_fit(X[cut:], y[cut:]))


@pytest.mark.parametrize(
    "labels",
    [
        np.array(HOSTILE),
        np.array(["1", "nan", ""], dtype=object),
        np.array([-(2**62), 2**62 + 1]),
        np.array([3, 1, 200], dtype=np.uint8),
        np.array([1, 2], dtype=np.float32),
        np.array([1.0, 5.0, 7.0]),
        np.array([True, False]),
        np.array(["2020-01-01", "2021-06-01"], dtype="datetime64[ns]"),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_class_labels_keep_their_type(tmp_path, labels):
    X, _ = problem()
    model = rbfgrow.LeastSquaresClassifier(small("ELM")).fit(X, np.resize(labels, len(X)))
    loaded = round_trip(model, tmp_path)
    assert_same(loaded, model)
    assert_same(loaded.predict(X), model.predict(X))


def test_a_table_model_comes_back_the_same(tmp_path):
    model = table_model(classes=HOSTILE[:3], names=HOSTILE[:4], categories=HOSTILE[3:])
    loaded = round_trip(model, tmp_path)
    assert_same(loaded, model)
    assert_same(loaded.predict_codes(table_codes()), model.predict_codes(table_codes()))


DTYPES = st.sampled_from(["f8", "f4", "i8", "u8", "?", "U3", "S3", "M8[s]", "m8[D]"]).map(np.dtype)
ARRAYS = npst.arrays(DTYPES, npst.array_shapes(min_dims=0, min_side=0))
LEAVES = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.text(), st.binary(),
    ARRAYS, ARRAYS.map(np.transpose), DTYPES.flatmap(npst.from_dtype),
)  # fmt: skip


@given(
    st.recursive(LEAVES, lambda x: st.lists(x) | st.tuples(x, x) | st.dictionaries(st.text(), x))
)
def test_any_plain_value_survives(tmp_path_factory, value):
    model = small("ELM").fit(*problem(5))
    model.extra_ = [value, np.array([b"\0", None]), np.float32(0.1), -np.inf]
    assert_same(round_trip(model, tmp_path_factory.mktemp("value")).extra_, model.extra_)


def test_a_random_state_goes_on_where_it_was(tmp_path):
    model = small("ELM", random_state=np.random.RandomState(1000)).fit(*problem())
    loaded = round_trip(model, tmp_path)
    assert_same(loaded.fit(*problem()).network_, model.fit(*problem()).network_)


def test_nested_stages_are_stored_once(tmp_path):
    model = small("IELM", max_units=2000).fit(*problem())
    loaded = round_trip(model, tmp_path)
    assert len(loaded.stages_) == 2000
    assert read_container(tmp_path / "model.nc")[1]["values"].size <= model.n_parameters_
    assert np.shares_memory(loaded.stages_[0].network.centers, loaded.stages_[-2].network.centers)


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_xarray_reads_the_network_and_may_convert_the_file(saved, tmp_path, form):
    model = load(saved)
    stored = xr.load_dataset(saved)
    assert stored.attrs["estimator"] == "ErrCor"
    assert_array_equal(stored["centers"], model.network_.centers)
    stored.to_netcdf(tmp_path / "converted.nc", format=form)
    assert_same(load(tmp_path / "converted.nc"), model)


def test_every_listed_class_exists():
    assert all(is_listed(listed_class(name)) for name in MODULES)


def test_damage_anywhere_is_noticed_or_harmless(saved):
    content, model, refused = saved.read_bytes(), load(saved), 0
    positions = [*range(0, 800, 3), *range(800, len(content), 37)]
    for position in positions:
        damaged = bytearray(content)
        damaged[position] ^= 0x41
        saved.write_bytes(damaged)
        try:
            assert_same(load(saved), model)  # the byte was padding, or an axis's name
        except InputError:
            refused += 1
    assert refused > len(positions) / 2


def test_a_truncated_file_is_refused(saved):
    content = saved.read_bytes()
    for length in [*range(4, len(content), 97), len(content) - 4]:
        saved.write_bytes(content[:length])
        with pytest.raises(InputError, match=r"model\.nc is corrupt"):
            load(saved)


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_64BIT"])
def test_newer_and_foreign_netcdf_files(saved, tmp_path, form):
    xr.load_dataset(saved).assign_attrs(format_version=9).to_netcdf(tmp_path / "a.nc", format=form)
    with pytest.raises(InputError, match=r"format 9, which is newer.*Upgrade"):
        load(tmp_path / "a.nc")
    xr.Dataset({"rmse": ("algorithm", [0.1])}, {"algorithm": ["RAN"]}).to_netcdf(saved, format=form)
    with pytest.raises(InputError, match=r"NetCDF.* not an rbfgrow model"):
        load(saved)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b"x,y\n1,2\n", "not an rbfgrow"), (pickle.dumps([]), "not an rbfgrow")],
)
def test_other_files(saved, content, message):
    saved.write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(saved)


def test_paths_that_do_not_work(saved, tmp_path):
    for path in (tmp_path / "absent" / "model.nc", tmp_path, "."):
        with pytest.raises(InputError, match="Cannot read"):
            load(path)
        with pytest.raises(InputError, match=r"Cannot write|is a folder"):
            save(load(saved), path)


@pytest.mark.parametrize(
    "change",
    [
        {"estimator": "this.Zen"},
        {"estimator": "rbfgrow.learners.errcor.ErrCor"},
        {"state": {"__class__": None}},
        {"state": {"predict": None}},
        {"state": {}},
        {"params": {"from_the_future": 1}},
        {"params": {"tol": {"import": "this"}}},
    ],
)
def test_a_file_can_name_only_listed_classes_and_fitted_attributes(saved, change):
    _, variables = read_container(saved)
    manifest = json.loads(variables["manifest"].tobytes())
    manifest["model"] |= change
    variables["manifest"] = np.frombuffer(json.dumps(manifest).encode(), "S1")
    write_container(saved, {}, variables)
    with pytest.raises(InputError, match="Cannot load"):
        load(saved)
    assert "this" not in sys.modules


def test_what_cannot_be_saved_is_named_and_the_old_file_kept(saved):
    class ErrCor(rbfgrow.ErrCor):
        pass

    X, y = problem()
    before = saved.read_bytes()
    for model, message in [
        (rbfgrow.ErrCor(), "not fitted"),
        (rbfgrow.LeastSquaresClassifier(), "not fitted"),
        (Ridge().fit(X, y), "Ridge"),
        (rbfgrow.LeastSquaresClassifier(Ridge()).fit(X, y > 0), "Ridge"),
        (ErrCor(max_units=1).fit(X, y), "<locals>.ErrCor"),
    ]:
        with pytest.raises(InputError, match=message):
            save(model, saved)
    assert saved.read_bytes() == before


def test_a_full_disk_keeps_the_old_file(saved, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(InputError, match="No space left"):
        save(small("ELM").fit(*problem()), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]
