"""Which tables, figures and other files a study makes from its cubes."""

from dataclasses import dataclass, field

from rbfgrow.study.plan import StudyPlan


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

    @property
    def titles(self) -> dict[str, str]:
        """The title of everything that the maker writes."""
        return self.tables | self.figures | dict.fromkeys(self.files, "")

    @property
    def shown(self) -> dict[str, str]:
        """One file for each table and figure, with its title."""
        tables = {f"tables/{name}.csv": title for name, title in self.tables.items()}
        return tables | {f"figures/{name}.png": title for name, title in self.figures.items()}

    @property
    def other_outputs(self) -> list[str]:
        """The maker's files but those `shown`."""
        return [
            *(f"tables/{name}.{suffix}" for name in self.tables for suffix in ("md", "tex")),
            *(f"figures/{name}.pdf" for name in self.figures),
            *(f"parts/{name}.html" for name in self.tables | self.figures),
            *self.files,
        ]


def comparison_group(plan: StudyPlan) -> ExhibitGroup:
    """A user's study gets errors and costs for each experiment, and a recommendation."""
    titles = {name: spec.get("title", name) for name, spec in plan.definitions.items()}
    return ExhibitGroup(
        maker="rbfgrow.reporting.comparison.user_study",
        studies=[plan.name],
        experiments=list(titles),
        tables={name: f"{title}: errors, sizes and times" for name, title in titles.items()},
        figures={f"{name}_errors": f"{title}: test errors" for name, title in titles.items()},
        files=["recommendation.md", "parts/summary.html"],
    )
