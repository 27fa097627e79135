"""The default target, from packaged data to the report. One seed and fewer sets keep it short."""

import re

import pandas as pd
import yaml
from support.browser import check_report
from support.doc_commands import ROOT
from support.workflow import Study

from rbfgrow.study.config import load_config
from rbfgrow.study.plan import plan_studies


def test_the_quick_study_makes_every_exhibit_and_a_second_run_does_nothing(tmp_path):
    quick = yaml.safe_load((ROOT / "config/studies.yaml").read_bytes())["studies"]["quick"]
    skipped = [*quick["skip_datasets"], "abalone"]
    study = Study(tmp_path, warm=True)
    study.environment["RBFGROW_DATA_MIRROR"] = ""
    smaller = {"studies": {"quick": {"max_seeds": 1, "skip_datasets": skipped}}}
    study.write("smaller.yaml", yaml.safe_dump(smaller))
    lines = study.run("--configfile", "smaller.yaml", cores=2).output.splitlines()
    assert len(lines) <= 60
    assert lines[-1] == "The report is results/quick/report.html"

    printed = {"reiner_table_13.tex", "ke_table_3.csv", "reiner_fig_4.3-12.pdf", "ke_fig_3.png"}
    assert printed < {path.name for path in study.results.glob("[tf]*s/*")}
    table = (study.results / "tables/reiner_table_12.md").read_text(encoding="utf-8")
    assert "California" in table
    assert "regenerate-all-tables" in table
    ledger = pd.read_csv(study.results / "ledger.csv")
    assert ledger.query("dataset == 'auto_mpg' and table == 'Table 12'").ours.notna().all()
    assert ledger.query("dataset == 'california_housing' and table == 'Table 12'").ours.isna().all()
    assert not study.run("--configfile", "smaller.yaml", cores=2).jobs
    check_report(study.results / "report.html", ["What reproduces", "too few trials to tell"])


def test_a_built_in_study_narrowed_too_far_is_one_line(tmp_path):
    study = Study(tmp_path, {"studies": {"quick": {"datasets": ["sine"]}}})
    output = study.run("--dry-run", fails=True).output
    assert "quick runs no trial" in output
    assert "Traceback" not in output


def test_one_table_plans_only_the_trials_that_it_shows(tmp_path):
    study = Study(tmp_path)
    whole = plan_studies(load_config(ROOT, {}))["paper"]
    files = {file for plan in whole.experiments.values() for file in plan.jobs}

    def planned(number):
        log = study.run("--dry-run", f"results/paper/tables/reiner_table_{number}.md").log
        return set(re.findall(r"output: (results/paper/trials/\S+)", log))

    assert len(planned(1)) <= 15
    table_12 = planned(12)
    assert table_12 < files  # the same files, so that a full run finds them
    assert 0 < len(table_12) <= len(files) / 2


def test_redraw_remakes_what_is_published_in_a_fresh_folder(tmp_path):
    study = Study(tmp_path, warm=True)
    jobs = study.run("redraw", cores=2).jobs
    assert set(jobs) == {"redraw", "redraw_paper", "redraw_frontier", "redraw_uncertainty"}
    published, redrawn = ROOT / "results/published", tmp_path / "results/redrawn"
    names = {path.relative_to(redrawn) for path in redrawn.rglob("*")}
    expected = {path.relative_to(published) for path in published.rglob("*")}
    assert names == {name for name in expected if name.parts[0] not in ("cubes", "durations.csv")}
    # Pictures change with Matplotlib's version, and a CSV file's last digits with NumPy's.
    for name in (name for name in names if name.suffix == ".md"):
        assert (redrawn / name).read_bytes() == (published / name).read_bytes(), name
