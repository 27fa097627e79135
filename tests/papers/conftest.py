import pytest
from support.made_up_study import ROOT, made_up_study, opened


@pytest.fixture(autouse=True)
def in_repository(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture(scope="session")
def paper_folder(tmp_path_factory):
    return made_up_study(tmp_path_factory.mktemp("ledger"), "paper").folder


@pytest.fixture
def paper(paper_folder):
    """Changes to its cubes stay in memory."""
    return opened(paper_folder)
