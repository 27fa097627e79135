"""Single exhibits, `publish`, `redraw` and `verify`, on a catalogue of tiny built-in studies."""

import shutil

import pandas as pd
import pytest
import yaml
from support.workflow import Study, copy_workflow, toy

MAKER = """
from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.table import Table
from rbfgrow.reporting.exhibits import TextFile


def make(results, names):
    (experiment,) = results.experiments
    cube = results.cube(experiment)

    def draw(canvas):
        canvas.subplots().plot(results.stored(experiment, "sine", "Toy")["coef_"])
        return "What the first trial stored."

    for name in names:
        if name == "stored":
            yield Figure(name, draw)
        elif name.endswith(".html"):
            yield TextFile(name, f"<p>The summary of {experiment}.</p>")
        else:
            shown = ["Toy"] if name == "toy" else cube.algorithm.values.tolist()
            rows = [[key, float(cube.test_rmse.sel(algorithm=key).mean())] for key in shown]
            yield Table(name, ["Algorithm", "Error"], rows)
"""


def tiny_catalogue(folder):
    study = Study(folder, make_folder=copy_workflow)
    for part in "config/experiments", "config/exhibits":
        shutil.rmtree(folder / part)
    group = {"maker": "maker.exhibits", "files": ["parts/opening.html"]}
    catalogue = {
        "seeds_per_job": 30,
        "algorithms": {"Toy": toy(), "Rival": {"estimator": "toy.Toy", "params": {"gain": 2}}},
        "experiments": {
            "old": {
                "datasets": ["sine"],
                "algorithms": {"Toy": {"store": ["coef_"]}, "Rival": {}},
                "seeds": 3,
            },
            "new": {"datasets": ["sine"], "algorithms": ["Toy"], "seeds": 3},
        },
        "studies": {
            "paper": {"experiments": ["old"]},
            "quick": {"experiments": ["old"], "max_seeds": 2, "algorithms": ["Toy"]},
            "frontier": {"experiments": ["new"]},
        },
        "exhibits": {
            "of_paper": group
            | {
                "studies": ["paper"],
                "experiments": ["old"],
                "tables": {"toy": "The toy", "both": "Both"},
                "figures": {"stored": "A figure"},
                "shows": {"toy": {"old": {"algorithms": ["Toy"]}}},
            },
            "of_frontier": group
            | {"studies": ["frontier"], "experiments": ["new"], "tables": {"new": "New"}},
        },
    }
    study.write("config/studies.yaml", yaml.safe_dump(catalogue))
    study.write("maker/exhibits.py", MAKER)
    study.write("maker/__init__.py", "")
    return study


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """One table, then the begun study published, then the other one by its name."""
    study = tiny_catalogue(tmp_path_factory.mktemp("published"))
    study.runs = [study.run("results/paper/tables/toy.md"), study.run("publish")]
    study.first = contents(study.folder / "results/published")
    study.runs.append(study.run("publish", "--config", "publish=frontier"))
    return study


@pytest.fixture
def clone(published, tmp_path):
    """A reader's folder has only the published results."""
    study = tiny_catalogue(tmp_path)
    shutil.copytree(published.folder / "results/published", tmp_path / "results/published")
    return study


def test_one_exhibit_runs_only_its_trials_and_the_full_run_reuses_them(published):
    one, rest, _ = published.runs
    assert one.trials == {"sine/Toy/0-2"}
    assert rest.trials == {"sine/Rival/0-2"}
    assert "of_paper__toy" in one.jobs.keys() - rest.jobs.keys()


def test_publishing_one_study_keeps_the_others(published):
    assert set(published.first) == {
        *(f"tables/{name}.{kind}" for name in ("toy", "both") for kind in ("csv", "md", "tex")),
        *(f"figures/stored.{kind}" for kind in ("png", "pdf", "md", "tex")),
        *("cubes/old.nc", "cubes/old.stored.npz", "report.html", "exhibits.tex", "durations.csv"),
    }
    now = contents(published.folder / "results/published")
    assert {name for name in now if now[name] != published.first.get(name)} == {
        *(f"tables/new.{kind}" for kind in ("csv", "md", "tex")),
        *("cubes/new.nc", "cubes/new.stored.npz", "durations.csv"),
        "report.html",  # which gains a link
        *("report_frontier.html", "exhibits_frontier.tex"),
    }
    assert now.keys() > published.first.keys()
    assert b"report_frontier.html" not in published.first["report.html"]
    assert b'href="report_frontier.html"' in now["report.html"]
    assert b'href="report.html"' in now["report_frontier.html"]


def test_redraw_gives_the_published_bytes_and_fits_nothing(clone):
    run = clone.run("redraw")
    assert set(run.jobs) == {"redraw", "redraw_paper", "redraw_frontier"}
    assert run.output.endswith("The report is results/redrawn/report.html\n")
    assert contents(clone.folder / "results/redrawn") == {
        name: content
        for name, content in contents(clone.folder / "results/published").items()
        if not name.startswith(("cubes/", "durations"))
    }

    (clone.folder / "results/published/cubes/old.stored.npz").unlink()
    assert "old.stored.npz is missing" in clone.run("redraw", fails=True).output


def test_verify_compares_the_quick_study_with_the_published_cubes(clone):
    assert "2 same, 0 within tolerance, 0 different" in clone.run("verify").output

    clone.edit("toy.py", "return X @ self.coef_", "return X @ self.coef_ + 1e-9")
    assert "2 different" in clone.run("verify", fails=True).output
    listed = pd.read_csv(clone.folder / "results/verify.csv")
    assert listed[["study", "measure", "seeds"]].values.tolist() == [
        ["quick", "train_rmse", 2],
        ["quick", "test_rmse", 2],
    ]
