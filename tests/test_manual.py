"""The README's commands and the manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess

import pytest
from support.doc_commands import ROOT, run_shell, shell_blocks
from support.workflow import Study

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("[cd]*/**/README.md")]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def commands(program):
    lines = re.findall(rf"^{program}\b.*", README, re.MULTILINE)
    assert lines
    return [shlex.split(line, comments=True) for line in lines]


def test_the_readmes_commands_for_a_table(tmp_path):
    rows = (f"{row % 7},{row / 10},{(row % 7 - 3) ** 2 + row / 10}\n" for row in range(40))
    (tmp_path / "table.csv").write_text("mix,age,strength\n" + "".join(rows))
    run_shell(shell_blocks("README.md"), tmp_path)
    assert len((tmp_path / "predictions.csv").read_text().splitlines()) == 41
    assert "rbfgrow_predict" in (tmp_path / "model.c").read_text()


def test_the_readmes_targets_exist(tmp_path):
    for command in commands("make"):
        subprocess.run([*command, "--dry-run"], cwd=ROOT, check=True, capture_output=True)
    targets = [command[-1] for command in commands("snakemake")]
    planned = Study(tmp_path).run(*targets, "--dry-run")
    assert all(t in (planned.log if "/" in t else planned.jobs) for t in targets)


@pytest.mark.parametrize(
    "page", ["README.md", "docs/cli.md", "docs/compact.md", "docs/algorithms.md", "docs/cubes.md"]
)
def test_python_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
