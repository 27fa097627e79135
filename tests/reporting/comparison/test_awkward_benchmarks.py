"""Every maker copes with a study that has little or nothing to show."""

import numpy as np
import pytest
from matplotlib.figure import Figure as Canvas
from support.made_up_benchmark import made_up_benchmark

from rbfgrow.reporting.comparison import user_study
from rbfgrow.reporting.comparison.figures import (
    curves_figure,
    errors_figure,
    ranks_figure,
    tradeoffs_figure,
)
from rbfgrow.reporting.comparison.recommendation import recommend
from rbfgrow.reporting.comparison.tables import costs_table, summary_table

BENCHMARKS = {
    "all failed": {name: {"A": [None, None], "B": [np.nan, None]} for name in "ab"},
    "reference failed": {name: {"A": [None, None], "B": [1.0, 2.0]} for name in "ab"},
    "no error": {name: {"A": [0.0, 0.0], "B": [0.0, 0.0]} for name in "ab"},
    "no set in common": {"a": {"A": [1.0]}, "b": {"B": [2.0]}},
    "fewer seeds": {"a": {"A": [1.0, 2.0, 3.0], "B": [2.0]}},
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("errors", BENCHMARKS.values(), ids=BENCHMARKS)
def test_nothing_is_claimed_and_nothing_breaks(errors):
    benchmark = made_up_benchmark(errors)
    picks = {data: recommend(data) for data in benchmark.datasets}
    texts = [maker(benchmark, "t").to_markdown() for maker in (summary_table, costs_table)]
    texts += [
        user_study.findings(benchmark, picks).text,
        user_study.markdown(benchmark, picks).text,
    ]
    for maker in curves_figure, errors_figure, ranks_figure, tradeoffs_figure:
        texts.append(maker(benchmark, "f").draw(Canvas()))
    for words in "▲", "▼", "How sure: sure", "methods differ", "nan":
        assert words not in " ".join(texts)
