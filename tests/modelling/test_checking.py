"""`check` allows for a long tail. tests/cli/test_check.py has the other cases."""

import numpy as np
import pandas as pd
import pytest

from rbfgrow import TableRegressor
from rbfgrow.modelling.checking import check_model
from rbfgrow.tabular.options import ReadOptions


def rows(n_rows, seed):
    a, noise = np.random.default_rng(seed).standard_normal((2, n_rows))
    return pd.DataFrame({"a": a, "y": np.exp(a + noise)})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_long_tail_passes_though_the_held_out_rows_missed_it_and_a_bias_fails():
    model = TableRegressor(target="y", units=1, link="log").fit(rows(300, 1000))
    model.held_out_ = {"y": {"rmse": 1.5, "standard_error": 0.2}}  # The true RMSE is 5.9.

    def holds(frame):
        return check_model(model, frame, ReadOptions()).holds

    assert sum(holds(rows(1000, seed)) for seed in range(1001, 1021)) >= 19
    assert not any(holds(rows(100, seed).eval("y = y + 1.5")) for seed in range(1001, 1006))
