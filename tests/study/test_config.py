import pytest
import yaml
from support.studies import ROOT, experiment, plan_of

from rbfgrow.errors import InputError
from rbfgrow.study.config import load_config
from rbfgrow.study.plan import plan_studies
from rbfgrow.study.preflight import check_estimators


def study(**keys):
    return {"study": {"name": "s", "datasets": ["sine"], "algorithms": ["ELM"], **keys}}


def own(**entry):
    return study(algorithms=["Own"]) | {"algorithms": {"Own": entry}}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (study() | {"seed_per_job": 1}, "'seed_per_job'.*'seeds_per_job'"),
        (study(seed=3), "in study: .*'seed'.*'seeds'"),
        (study(algorithms=["errcor"]), "algorithm 'errcor'.*'ErrCor'"),
        (study(datasets=["abalon"]), "Did you mean 'abalone'"),
        (study(name="Paper"), "reserved"),
        (study(name="../up"), "is not a name of letters"),
        (study(seeds=0), "study.seeds: 0 is less than the minimum"),
        ({"study": {"name": "s", "datasets": ["sine"]}}, "both `datasets` and `algorithms`"),
        (study(experiments=["peaks"]), "in the study's experiments.* 'sine'"),
        (study() | {"datasets": {"abalone": {"table": "a.csv"}}}, "built-in data set has this"),
        (study() | {"datasets": {"mine": {"tabel": "a.csv"}}}, "Did you mean 'table'"),
        (
            study(datasets=["mine"]) | {"datasets": {"mine": {"table": "a.csv", "target": "y"}}},
            "cannot read a.csv",
        ),
        (experiment(["sine"], {"ELM": {"neuron": [1]}}), "Did you mean 'neurons'"),
        (experiment(["sine"], {"ELM": {"neurons": {"from": 3, "to": 1}}}), "from 3 to 1"),
        (experiment(["sine"], {"SVR": {"neurons": [3]}}), "no `size` names the parameter"),
        (experiment(["sine"], {"ELM": {"neurons": [3], "choose_size": [3]}}), "Keep one"),
        (experiment(["sine"], {"ELM": {"only": ["peaks"]}}), "selects no trial"),
        (experiment(["sine"], {"ELM": {"params": {"n_unit": 3}}}), "Did you mean 'n_units'"),
        (experiment(["sine"], {"SVR": {"tune": {"gama": [3]}}}), "Did you mean 'gamma'"),
        (study(metrics=["mea"]), "Did you mean mae"),
        (study(metrics=["f1_macro"]), "is for classification"),
        (study(group="batch"), "`group` belongs to a table"),
        (study(folds=1), "study.folds: 1 is less than the minimum"),
        (study(on_error="ignore"), "'stop', 'record'"),
        (study(reference="SVR"), "study.reference: unknown algorithm"),
        (study(extends="reiner_rael"), "Did you mean 'reiner_real'"),
        (study(extends="sine", experiments=["sine"]), "takes no `experiments`"),
        (study(extends="reiner_real"), "in the study's experiments.* 'sine'"),
        (study() | {"datasets": {"d": {"tables": "*.csv", "target": "y"}}}, "no file matches"),
        (own(estimator="SVR"), "is not an import path"),
        (own(estimator="nowhere.Model"), "needs the module nowhere"),
        (own(estimator="sklearn.svm.SVRR"), "no attribute 'SVRR'"),
        (own(estimator="fractions.Fraction"), "not a scikit-learn estimator"),
    ],
)
def test_a_mistake_gets_one_line(overrides, message):
    with pytest.raises(InputError, match=message) as caught:
        check_estimators(plan_of(overrides))
    assert "\n" not in str(caught.value)


def test_every_built_in_study_can_be_built_and_uses_the_reported_seeds():
    for plan in plan_studies(load_config(ROOT, {})).values():
        check_estimators(plan)
        jobs = [job for planned in plan.experiments.values() for job in planned.jobs.values()]
        assert {seed for job in jobs for seed in job.seeds} <= set(range(30))


def test_the_quick_study_needs_no_download():
    plan = plan_studies(load_config(ROOT, {}))["quick"]
    specs = [plan.config["datasets"][name] for name in plan.sources]
    assert all("generator" in spec or "package" in spec for spec in specs)
    assert sum("package" in spec for spec in specs) == 7


def test_an_exponent_without_a_point_is_a_number():
    params = yaml.safe_load("{C: 1e3, kernel: rbf}")
    plan = plan_of(experiment(["sine"], {"SVR": {"params": params}}))
    (job,) = plan.experiments["e"].jobs.values()
    assert job.method.variants == {"SVR": {"C": 1000.0, "kernel": "rbf"}}


def test_an_override_does_not_leak_through_a_yaml_anchor():
    overrides = {"experiments": {"rapid": {"algorithms": {"I-ELM": {"neurons": [3]}}}}}
    algorithms = load_config(ROOT, overrides)["experiments"]["rapid"]["algorithms"]
    assert algorithms["I-ELM"]["neurons"] == [3] != algorithms["CI-ELM"]["neurons"]


def test_parameters_layer_from_catalogue_to_data_set():
    entry = {"params": {"C": 2, "tol": 1}, "per_dataset": {"sinc": {"params": {"C": 3}}}}
    own = {"Own": {"estimator": "sklearn.svm.SVR", "params": {"C": 1, "epsilon": 0.05}}}
    plan = plan_of(experiment(["sine", "sinc"], {"Own": entry}) | {"algorithms": own})
    assert plan.experiments["e"].layout["provenance"]["parameters"] == {
        "sine": {"Own": {"C": 2, "epsilon": 0.05, "tol": 1}},
        "sinc": {"Own": {"C": 3, "epsilon": 0.05, "tol": 1}},
    }


def test_the_config_manual_names_every_key():
    def keys(node):
        if isinstance(node, dict):
            yield from node.get("properties", {})
            for value in node.values():
                yield from keys(value)

    pages = "config/README.md", "docs/data.md", "data/printed/README.md"
    manual = "".join((ROOT / page).read_text() for page in pages)
    for file in (ROOT / "workflow/schemas").glob("*.yaml"):
        assert not {
            key for key in keys(yaml.safe_load(file.read_text())) if f"`{key}`" not in manual
        }
