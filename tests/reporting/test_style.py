import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure as Canvas

from rbfgrow.reporting.style import LOOKS, family_of, label_log_axes, looks

names = st.sampled_from(sorted(LOOKS)) | st.text("ab", min_size=1, max_size=4)
variants = st.builds(str.__add__, names, st.sampled_from(["", "-tuned", "[C=1]", "[C=2]"]))


@given(st.lists(variants, unique=True, max_size=60))
def test_no_two_algorithms_of_a_figure_look_alike(algorithms):
    chosen = looks(algorithms)
    assert list(chosen) == algorithms
    assert len({(look.color, look.marker) for look in chosen.values()}) == len(algorithms)


def test_an_algorithm_keeps_its_look_in_any_company():
    chosen = looks(["Forest", *(f"{name}-tuned" for name in LOOKS if name != "SVC"), "ErrCor"])
    assert chosen["ErrCor"] == LOOKS["ErrCor"]
    assert chosen["ErrCor-tuned"].color == LOOKS["ErrCor"].color
    assert chosen["OWLM-GHNIL-tuned"] == LOOKS["OWLM-GHNIL"]


def test_unknown_algorithms_take_colours_that_are_free():
    chosen = looks(["Forest", "NME-ELM", "Lasso[alpha=1]", "Lasso[alpha=2]", "MLP"])
    assert chosen["Lasso[alpha=1]"].color == chosen["Lasso[alpha=2]"].color
    assert len({look.color for look in chosen.values()}) == 4


def test_every_algorithm_of_the_catalogue_has_a_look(pytestconfig):
    config = pytestconfig.rootpath / "config" / "algorithms.yaml"
    catalogue = yaml.safe_load(config.read_bytes())["algorithms"]
    assert [name for name in catalogue if family_of(name) not in LOOKS] == []


@pytest.mark.parametrize(
    ("low", "high"),
    [(0.0761, 0.0768), (0.053, 0.19), (0.07, 0.3), (1, 200), (3e-6, 8e-5), (1e-12, 1), (2e5, 3e5)],
)
def test_a_log_axis_of_any_span_has_a_few_distinct_plain_labels(low, high):
    canvas = Canvas()
    axes = canvas.subplots()
    axes.set(yscale="log", ylim=(low, high))
    label_log_axes(canvas)
    ticks = [label for label in axes.get_yticklabels() if low <= label.get_position()[1] <= high]
    assert 2 <= len(ticks) <= 10
    for label in ticks:
        text = label.get_text().translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
        if text != label.get_text():
            text = text.replace("·10", "e") if "·" in text else f"1e{text[2:]}"
        assert float(text) == pytest.approx(label.get_position()[1])
