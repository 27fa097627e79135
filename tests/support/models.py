"""Small fitted models of every kind, for the tests of storage and export."""

import numpy as np

import rbfgrow
from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.encoding import Column, Encoding

ESTIMATORS = [
    name
    for name in rbfgrow.__all__
    if hasattr(getattr(rbfgrow, name), "get_params") and not name.startswith("Table")
]
REGRESSORS = [name for name in ESTIMATORS if not name.endswith("Classifier")]
SEQUENTIAL = ["RAN", "RANEKF", "MRAN", "GAP", "GGAP", "GGAPGMM"]
SMALL = {"max_units": 4, "n_units": 4, "max_iter": 3, "random_state": 0, "warmup": 30}

HOSTILE = ["*/ int broken; /*", "??/", "back\\\nslash\\", "<script>", "=1+1", 'é"%s\u202e{{ x }}']


def small(name, **params):
    estimator = getattr(rbfgrow, name)()
    known = estimator.get_params()
    return estimator.set_params(**{key: SMALL[key] for key in SMALL if key in known} | params)


def problem(n_rows=60, n_outputs=1, seed=1000):
    X = np.random.default_rng(seed).uniform(-1, 1, (n_rows, 3))
    Y = np.column_stack([np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2], np.cos(X.sum(axis=1))])
    return X, Y[:, 0] if n_outputs == 1 else Y


def table_codes(n_rows=60, seed=1000):
    """Codes of a length, a date, a column of two categories and one of three."""
    rng = np.random.default_rng(seed)
    ranges = [(0, 50), (19_000, 20_000), (0, 2), (0, 3)]
    return np.column_stack([rng.integers(*bounds, n_rows) for bounds in ranges]).astype(float)


def table_model(classes=(), names=("length", "day", "coated", "alloy"), categories=("a", "b", "c")):
    """Two scaled targets, or one of labels, fitted to `table_codes`."""
    targets = ("grade",) if classes else ("mass", "cost")
    encoding = Encoding(
        inputs=(
            Column(names[0], "number", 24.5, 0, 49),
            Column(names[1], "date", 19_500, 19_000, 19_999),
            Column(names[2], "category", 1, 0, 1, ("no", "yes")),
            Column(names[3], "category", 2, 0, 2, tuple(categories)),
        ),
        targets=targets,
        classes=tuple(classes),
        table_columns=(*names, *targets),
        feature_offset=np.array([24.5, 19_500, 0.5, 0.5, 0.5, 0.5]),
        feature_scale=np.array([24.5, 500, 0.5, 0.5, 0.5, 0.5]),
        target_offset=np.array([0.0] if classes else [100.1, -3.3]),
        target_scale=np.array([1.0] if classes else [20.7, 0.1]),
    )
    X = encoding.features(table_codes())
    Y = np.column_stack([X[:, 0] + X[:, 2] * X[:, 1], X[:, 3] - X[:, 5]])
    estimator = small("ErrCor")
    if classes:
        estimator = rbfgrow.LeastSquaresClassifier(estimator)
        Y = Y[:, 0].argsort().argsort() * len(classes) // len(Y)
    return TableModel.of(encoding, estimator.fit(X, Y))


def answers_of(model, inputs):
    """All that a fitted model says of these rows, by the name of the method."""
    estimator = model.estimator if isinstance(model, TableModel) else model
    methods = ("predict", "predict_proba", "predict_interval")
    return {name: getattr(model, name)(inputs) for name in methods if hasattr(estimator, name)}
