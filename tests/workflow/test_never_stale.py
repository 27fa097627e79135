"""A change reruns what it affects, and nothing else."""

import shutil

import pytest
from support.workflow import Study, assert_same_numbers, tiny, toy

REPORTING = {"compare", "html_report", "study"}
DOWNSTREAM = {"trials", "cube", *REPORTING}
PACKAGE = "site/rbfgrow"
COLD = {"RBFGROW_COLD_START": "1"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    algorithms = {"Toy": toy(), "I-ELM": {"neurons": [2]}, "NME-ELM": {"neurons": [1]}}
    config = tiny(algorithms, ["sine", "mine"], seeds=3, seeds_per_job=2)
    config["datasets"] = {"mine": {"table": "mine.csv", "target": "y"}}
    study = Study(tmp_path_factory.mktemp("finished"), config, private_package=True, warm=True)
    study.write_table("mine.csv")
    study.write("helper.py", "import tqdm\n\nSCALE = 1.0\n")
    study.edit("toy.py", "import json\n", "import json\nimport helper\n")
    study.edit("toy.py", "return X @ self.coef_", "return helper.SCALE * X @ self.coef_")
    study.run()
    return study


@pytest.fixture
def study(finished, tmp_path):
    return finished.copy_to(tmp_path / "moved")


def trials(datasets=("sine", "mine"), algorithms=("Toy", "I-ELM", "NME-ELM"), seeds=None):
    batches = seeds or ["1000-1001", "1002-1002"]
    return {f"{d}/{a}/{batch}" for d in datasets for a in algorithms for batch in batches}


def assert_reruns(study, expected, rules=DOWNSTREAM):
    plan = study.run("--dry-run")
    assert plan.trials == expected
    assert set(plan.jobs) == rules


def pretend_installed(study, library):
    """Metadata of another version, ahead of the real one on the path."""
    study.write(f"site/{library}-99.dist-info/METADATA", f"Name: {library}\nVersion: 99\n")


def test_a_second_run_does_nothing_even_after_comments_new_dates_and_a_move(study):
    study.edit(f"{PACKAGE}/learners/incremental_elm.py", '"""', '# A comment.\n"""Reworded. ')
    study.append("toy.py", "\n\n# Another.\n")
    (study.folder / "mine.csv").touch()
    assert "Nothing to be done" in study.run().output


def test_a_colour_reruns_no_trial(study):
    study.edit(f"{PACKAGE}/reporting/style.py", 'INK = "#', 'INK = "navy"  # "')
    assert_reruns(study, set(), REPORTING)


def test_editing_the_reports_template(study):
    study.append(f"{PACKAGE}/reporting/report.html.jinja", "<p>Edited.</p>\n")
    assert_reruns(study, set(), {"html_report", "study"})


@pytest.mark.parametrize(
    ("module", "algorithm"),
    [("learners/incremental_elm.py", "I-ELM"), ("optimize/nelder_mead.py", "NME-ELM")],
)
def test_editing_a_learner_or_what_it_imports(study, module, algorithm):
    study.append(f"{PACKAGE}/{module}", "EDITED = True\n")
    assert_reruns(study, trials(algorithms=[algorithm]))


def test_editing_a_users_estimator_changes_the_results_and_undoing_it_is_free(study, finished):
    table = study.results / "tables/comparison.csv"
    before = table.read_text()
    study.edit("helper.py", "1.0", "0.25")
    assert study.run().trials == trials(algorithms=["Toy"])
    changed = (
        study.cube().test_rmse != finished.cube().test_rmse
    ) & study.cube().test_rmse.notnull()
    assert changed.algorithm[changed.any(["dataset", "neurons", "seed"])].values.tolist() == ["Toy"]
    assert table.read_text() != before

    study.edit("helper.py", "0.25", "1.0")
    assert set(study.run("cubes", environment=COLD).jobs) == {"cube", "cubes"}
    assert_same_numbers(study.cube(), finished.cube())


def test_changing_a_parameter(study):
    study.config["algorithms"]["Toy"]["params"]["gain"] = 2
    assert_reruns(study, trials(algorithms=["Toy"]))


def test_changing_a_label_reruns_no_trial(study):
    study.config["algorithms"]["Toy"]["label"] = "Plaything"
    assert_reruns(study, set(), {"cube", *REPORTING})


def test_editing_a_users_table(study):
    study.append("mine.csv", "0.5,0.5,1.3\n")
    assert_reruns(study, trials(datasets=["mine"]), {"read_table", *DOWNSTREAM})


def test_another_version_of_a_numerical_library(study):
    pretend_installed(study, "scipy")
    assert_reruns(study, trials())


def test_another_version_of_a_library_that_only_a_users_estimator_imports(study):
    pretend_installed(study, "tqdm")
    assert_reruns(study, trials(algorithms=["Toy"]))


def test_adding_an_algorithm_and_a_data_set_keeps_the_finished_trials(study):
    study.config["study"]["algorithms"].insert(0, "Mean")
    study.config["study"]["datasets"].insert(0, "sinc")
    everything = trials(["sinc", "sine", "mine"], study.config["study"]["algorithms"])
    assert_reruns(study, everything - trials())


def test_adding_seeds_keeps_every_full_batch(study):
    study.config["study"]["seeds"] = 5
    assert_reruns(study, trials(seeds=["1002-1003", "1004-1004"]))


def test_an_edit_is_noticed_while_the_rows_are_being_remade(study):
    study.append("toy.py", "EDITED = True\n")
    assert study.run("--dry-run", "--forcerun", "read_table").trials >= trials(algorithms=["Toy"])


def test_an_edit_is_noticed_without_snakemakes_records(study):
    shutil.rmtree(study.folder / ".snakemake")
    study.append("toy.py", "EDITED = True\n")
    assert_reruns(study, trials(algorithms=["Toy"]))
