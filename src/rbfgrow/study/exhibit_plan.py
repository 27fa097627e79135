"""Which tables, figures and other files a study makes, from which trials, and where they go."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from rbfgrow.errors import InputError
from rbfgrow.study.config import Config, unknown
from rbfgrow.study.plan import ExperimentPlan, StudyPlan
from rbfgrow.study.printed import paper_files

# By experiment, the `datasets` and `algorithms` that are shown; all of them where a key is absent.
Selection = dict[str, dict[str, list[str]]]

PUBLISHED_STUDIES = ("paper", "frontier", "uncertainty")
REPORT_FILES = ("report.html", "exhibits.tex")
LEDGER_FILES = ("ledger.csv", "ledger.md", "claims.csv", "parts/verdicts.html", "parts/ledger.html")
_STUDY_TABLES = {
    "summary": "Test scores of each method on each data set",
    "sweep": "Test scores over the sweep",
    "chosen": "The values that each search chose",
}
_STUDY_FIGURES = {
    "sweep": "Test scores over the sweep",
    "ranks": "Critical-difference diagram",
    "curves": "Test error against the number of neurons",
    "tradeoffs": "Test error against size, prediction time and fit time",
}


@dataclass(frozen=True)
class ExhibitGroup:
    """What one maker reads and writes; `tables` and `figures` map names to titles."""

    maker: str
    studies: list[str]
    experiments: list[str]
    reads: list[str] = field(default_factory=list)
    tables: dict[str, str] = field(default_factory=dict)
    figures: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    shows: dict[str, Selection] = field(default_factory=dict)

    @property
    def titles(self) -> dict[str, str]:
        """The title of everything that the maker writes."""
        return self.tables | self.figures | dict.fromkeys(self.files, "")

    @property
    def previews(self) -> dict[str, str]:
        """The file of each table and figure that Snakemake's own report shows, with its title."""
        tables = {f"tables/{name}.csv": title for name, title in self.tables.items()}
        return tables | {f"figures/{name}.png": title for name, title in self.figures.items()}

    @property
    def outputs(self) -> list[str]:
        """Every file that the maker writes, inside the study's folder."""
        return [
            *(f"tables/{name}.{kind}" for name in self.tables for kind in ("csv", "md", "tex")),
            *(f"figures/{n}.{kind}" for n in self.figures for kind in ("png", "pdf", "md", "tex")),
            *(f"parts/tables/{name}.html" for name in self.tables),
            *(f"parts/figures/{name}.html" for name in self.figures),
            *self.files,
        ]

    def selection(self, exhibit: str) -> Selection:
        """The trials that an exhibit shows."""
        declared = self.shows.get(exhibit, dict.fromkeys(self.experiments))
        return {experiment: lists or {} for experiment, lists in declared.items()}

    def batches(self, name: str) -> dict[str, "ExhibitBatch"]:
        """The group's jobs by rule name. Exhibits that show the same trials share one."""
        alike: dict[str, list[str]] = {}
        for exhibit in self.titles:
            key = json.dumps(self.selection(exhibit), sort_keys=True)
            alike.setdefault(key, []).append(exhibit)
        batches = {}
        for names in alike.values():
            part = replace(
                self,
                tables={key: title for key, title in self.tables.items() if key in names},
                figures={key: title for key, title in self.figures.items() if key in names},
                files=[file for file in self.files if file in names],
            )
            whole = len(alike) == 1 or any(exhibit not in self.shows for exhibit in names)
            rule = name if whole else f"{name}__{names[0].replace('/', '_')}"
            batches[rule] = ExhibitBatch(rule, part, self.selection(names[0]))
        return batches


@dataclass(frozen=True)
class ExhibitBatch:
    """The exhibits that one job makes, and the trials that they show."""

    name: str
    group: ExhibitGroup
    selection: Selection

    @property
    def is_sliced(self) -> bool:
        """Whether the job reads cubes of its own, which hold a part of their experiments."""
        return any(self.selection.values())

    def source(self, study: str) -> str:
        """The folder under results/ whose cubes the job reads."""
        return f"{study}/slices/{self.name}" if self.is_sliced else study


@dataclass(frozen=True)
class StudySlice:
    """A study narrowed to a selection. Its trials' files are the study's own."""

    plan: StudyPlan
    selection: Selection

    def experiment(self, name: str) -> ExperimentPlan:
        """The selected part of an experiment; all of it if the study runs none of that part."""
        whole, study = self.plan.experiment(name), self.plan.study
        lists = {
            kind: [item for item in chosen if item in study.get(kind, chosen)]
            for kind, chosen in self.selection.get(name, {}).items()
        }
        try:
            narrowed = replace(self.plan, study=study | lists | {"experiments": [name]})
            return narrowed.experiment(name) if lists else whole
        except InputError:
            return whole


def exhibit_groups(config: Config, studies: dict[str, StudyPlan]) -> dict[str, ExhibitGroup]:
    """The config's groups, and that of the user's study if there is one."""
    groups = {name: ExhibitGroup(**spec) for name, spec in config["exhibits"].items()}
    for name, group in groups.items():
        if mistake := _mistake_in_shows(group, config):
            raise InputError(f"Config error in exhibits.{name}.shows: {mistake}")
    if "study" in config:
        plan = studies[config["study"]["name"]]
        groups["compare"] = comparison_group(plan)
        if plan.printed:
            groups["verdicts"] = ledger_group(plan)
    return groups


def _mistake_in_shows(group: ExhibitGroup, config: Config) -> str:
    for exhibit in group.shows:
        if exhibit not in group.titles:
            return unknown("exhibit", exhibit, group.titles)
        for name, lists in group.selection(exhibit).items():
            if name not in config["experiments"]:
                return unknown("experiment", name, config["experiments"])
            for kind, chosen in lists.items():
                known = config["experiments"][name][kind]
                # A user may have taken a name out of the experiment, but a typo is in no list.
                for item in chosen:
                    if item not in known and item not in config[kind]:
                        return unknown(f"name among the {kind} of {name}:", item, known)
    return ""


def comparison_group(plan: StudyPlan) -> ExhibitGroup:
    """A user's study gets a paper's experimental section, and advice on which model to pick."""
    titles = {name: spec.get("title", name) for name, spec in _unswept(plan).items()}
    by_dataset = [
        recipes
        for name in titles
        for recipes in plan.experiment(name).layout["provenance"]["methods"].values()
    ]
    recipes = [recipe for recipes in by_dataset for recipe in recipes.values()]
    extends = "extends" in plan.study
    applies = {
        "chosen": any(recipe["tune"] or recipe["choose_size"] for recipe in recipes),
        "sweep": "sweep" in plan.study,
        "ranks": len(by_dataset) > 1,
        "curves": extends or any(len(recipe["neurons"]) > 1 for recipe in recipes),
    }
    tables, figures = (
        {name: title for name, title in kind.items() if applies.get(name, True)}
        for kind in (_STUDY_TABLES, _STUDY_FIGURES)
    )
    for name, title in titles.items():
        tables[costs_table_name(name)] = f"{title}: errors, sizes and times"
        figures[f"{name}_errors"] = f"{title}: test errors"
    return ExhibitGroup(
        maker="rbfgrow.reporting.comparison.user_study",
        studies=[plan.name],
        experiments=list(plan.definitions),
        reads=[str(file) for name in plan.printed_of_rivals for file in paper_files(name)],
        tables=tables,
        figures=figures,
        files=["recommendation.md", "parts/opening.html"],
    )


def ledger_group(plan: StudyPlan) -> ExhibitGroup:
    """A study with `printed` gets each of its tables, marked, and the ledger."""
    return ExhibitGroup(
        maker="rbfgrow.reporting.ledger.exhibits",
        studies=[plan.name],
        experiments=list(_unswept(plan)),
        tables={
            name: f"{paper.name}, {table}: ours beside the printed numbers"
            for paper in plan.papers
            for table, name in paper.tables.items()
        },
        figures={"ledger_overview": "Our errors against the printed ones"},
        files=list(LEDGER_FILES),
    )


def _unswept(plan: StudyPlan) -> dict[str, Config]:
    return {name: spec for name, spec in plan.definitions.items() if "sweep" not in spec}


def costs_table_name(experiment: str) -> str:
    """An experiment's table has its name, unless another exhibit of a user's study does."""
    taken = (*_STUDY_TABLES, *_STUDY_FIGURES, "opening", "verdicts", "ledger")
    return f"{experiment}_costs" if experiment in taken else experiment


def published_name(study: str, file: str) -> str:
    """A file keeps its path. Reports gain their study's name, except the paper study's."""
    if file not in REPORT_FILES or study == "paper":
        return file
    path = PurePosixPath(file)
    return f"{path.stem}_{study}{path.suffix}"


def drawn_files(groups: Iterable[ExhibitGroup]) -> list[str]:
    """A study's published files, other than its cubes. The report's fragments are left out."""
    made = (file for group in groups for file in group.outputs if not file.startswith("parts/"))
    return [*REPORT_FILES, *made]


def cube_files(experiments: Iterable[str]) -> list[str]:
    """The experiments' cubes, and the arrays that their trials stored."""
    return [f"cubes/{name}{suffix}" for name in experiments for suffix in (".nc", ".stored.npz")]
