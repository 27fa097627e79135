"""report.html: all of a study on one page that needs no other file, no network and no script."""

import base64
import html
import re
import shlex
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import jinja2

from rbfgrow.files import write_text
from rbfgrow.reporting.latex import document
from rbfgrow.reporting.style import JOURNAL
from rbfgrow.study.printed import Paper, read_paper
from rbfgrow.study.results import StudyResults

OVERVIEW = "ledger_overview"
OPENINGS = ("verdicts", "opening")
_EXHIBIT_LINK = re.compile(r'<a class="exhibit" href="#(.*?)">.*?</a>')

# Screen pixels an inch of a figure. At the narrowest, its 8-point text is still 11 pixels high.
WIDEST, NARROWEST = 132, 100

FORMATS = {
    ".csv": ("CSV", "text/csv;charset=utf-8"),
    ".md": ("Markdown", "text/markdown;charset=utf-8"),
    ".tex": ("LaTeX", "application/x-tex"),
    ".pdf": ("PDF", "application/pdf"),
    ".png": ("PNG", "image/png"),
}


class Embedded(NamedTuple):
    """A file that the page holds as a data URL, so that it works when mailed alone."""

    name: str
    format: str
    url: str


class Picture(NamedTuple):
    """A figure's PNG, with its sizes on the screen in pixels."""

    url: str
    width: int
    height: int
    narrowest: int


@dataclass(frozen=True)
class Entry:
    """A table or figure on the page. `part` is HTML that its exhibit escaped.

    `target` is the file to ask Snakemake for, inside the study's folder.
    """

    id: str
    title: str
    part: str
    target: str
    downloads: list[Embedded]
    picture: Picture | None = None


def write_report(
    folder: str,
    title: str,
    tables: dict[str, str],
    figures: dict[str, str],
    experiments: list[str],
    target_folder: str = "",
    configfiles: Sequence[str] = (),
    files: Sequence[str] = ("parts/opening.html",),
    printed: Sequence[str] = (),
) -> None:
    """Gather the exhibits into report.html and exhibits.tex. Tables and figures map to titles.

    The page tells how to remake each: by asking Snakemake for it in `target_folder`
    (results/<study> by default), with the user's `configfiles`. `files` are the study's other
    files, and `printed` its papers.
    """
    root = Path(folder)
    table_entries = [_table(root, name, tables[name]) for name in tables]
    figure_entries = [_figure(root, name, figures[name], name in tables) for name in figures]
    ledger = _ledger(root) if "parts/ledger.html" in files else None
    if ledger:
        overview = [entry for entry in figure_entries if entry.id == OVERVIEW]
        sections = _by_paper(list(map(read_paper, printed)), table_entries, figure_entries)
    else:
        overview, sections = [], {"Results": table_entries + figure_entries}

    opening = "".join(_part(root, name) for name in OPENINGS if f"parts/{name}.html" in files)
    # A paper's notes may name an exhibit that only another study makes.
    opening = _EXHIBIT_LINK.sub(
        lambda link: link[0] if link[1] in tables | figures else "", opening
    )

    def remake(target: str) -> str:
        words = ["snakemake", "--cores", "2", f"{target_folder or f'results/{root.name}'}/{target}"]
        # The target comes first, because --configfile takes every word after it.
        options = ["--configfile", *map(_portable, configfiles)] if configfiles else []
        return shlex.join([*words, *options])

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(_template("report.html.jinja")).render(
        title=title,
        style=_template("report.css"),
        opening=opening,
        overview=overview,
        sections=sections,
        ledger=ledger,
        remake=remake,
        **_provenance(StudyResults(root), experiments),
    )
    write_text(root / "report.html", page + "\n")

    inputs = {
        heading: [Path(entry.target).with_suffix(".tex").as_posix() for entry in entries]
        for heading, entries in ({"Overview": overview} | sections).items()
        if entries
    }
    write_text(root / "exhibits.tex", document(title, inputs))


def with_links(page: bytes, name: str, pages: dict[str, str]) -> bytes:
    """The report `name`, with links to the other `pages` beside it, which map files to titles."""
    links = " ".join(
        f'<a href="{file}">{html.escape(title)}</a>'
        for file, title in pages.items()
        if file != name
    )
    bar = f'<nav class="pages">{"See also: " if links else ""}{links}</nav>'.encode()
    return re.sub(rb'<nav class="pages">.*?</nav>', lambda _: bar, page, count=1)


def _template(name: str) -> str:
    return resources.files("rbfgrow.reporting").joinpath(name).read_text(encoding="utf-8")


def _part(root: Path, name: str) -> str:
    return (root / "parts" / f"{name}.html").read_text(encoding="utf-8")


def _embed(path: Path) -> Embedded:
    label, media_type = FORMATS[path.suffix]
    content = base64.b64encode(path.read_bytes()).decode()
    return Embedded(path.name, label, f"data:{media_type};base64,{content}")


def _table(root: Path, name: str, title: str) -> Entry:
    files = [_embed(root / "tables" / f"{name}.{suffix}") for suffix in ("csv", "tex", "md")]
    return Entry(name, title, _part(root, f"tables/{name}"), f"tables/{name}.md", files)


def _figure(root: Path, name: str, title: str, is_tables_name: bool) -> Entry:
    png = root / "figures" / f"{name}.png"
    pixels = struct.unpack(">II", png.read_bytes()[16:24])  # width and height, in the first chunk
    width, height = (length / JOURNAL["savefig.dpi"] for length in pixels)
    sizes = (round(size) for size in (WIDEST * width, WIDEST * height, NARROWEST * width))
    # The PNG gets no link: a browser can save the picture, and a second copy would add megabytes.
    files = [_embed(png.with_suffix(suffix)) for suffix in (".pdf", ".tex")]
    picture = Picture(_embed(png).url, *sizes)
    id = f"{name}-figure" if is_tables_name else name
    return Entry(id, title, _part(root, f"figures/{name}"), f"figures/{name}.png", files, picture)


def _ledger(root: Path) -> Entry:
    files = [
        _embed(path) for name in ("ledger.csv", "claims.csv") if (path := root / name).exists()
    ]
    downloads = [file._replace(format=file.name) for file in files]
    return Entry("ledger", "The ledger", _part(root, "ledger"), "ledger.csv", downloads)


def _portable(path: str) -> str:
    """The path relative to the working directory, or else its bare name, to keep it private."""
    anywhere = PureWindowsPath(path)  # reads either kind of slash
    if not anywhere.root:
        return path
    inside = Path(path).is_relative_to(Path.cwd())
    return Path(path).relative_to(Path.cwd()).as_posix() if inside else anywhere.name


def _provenance(results: StudyResults, experiments: list[str]) -> dict[str, Any]:
    """What the template says of the cubes, the machines and the data."""
    records = [results.provenance(name) for name in experiments]
    facts = {"libraries": "Libraries", "cpu": "CPU", "threads": "Threads"}
    skipped = (record.get("skipped_datasets", {}).values() for record in records)
    return {
        "experiments": {name: results.cube(name) for name in experiments},
        "environment": {
            label: _distinct(record.get(key) for record in records) for key, label in facts.items()
        },
        "datasets": {
            name: dataset | {"table": _portable(dataset.get("table", ""))}
            for record in records
            for name, dataset in record["datasets"].items()
            if "generator" not in dataset
        },
        "skipped": sorted({label for labels in skipped for label in labels}),
    }


def _by_paper(
    papers: list[Paper], tables: list[Entry], figures: list[Entry]
) -> dict[str, list[Entry]]:
    """An exhibit belongs to the paper with whose key its name starts."""
    sections, rest = {}, [entry for entry in tables + figures if entry.id != OVERVIEW]
    for paper in sorted(papers, key=lambda paper: -len(paper.key)):
        own = [entry for entry in rest if entry.id.startswith(f"{paper.key}_")]
        rest = [entry for entry in rest if entry not in own]
        sections[paper] = sorted(own, key=_numbering)
    by_heading = {
        f"{paper.name}: {kind}": [entry for entry in sections[paper] if entry in entries]
        for paper in papers
        for kind, entries in [("tables", tables), ("figures", figures)]
    }
    by_heading["Further results"] = rest
    return {heading: entries for heading, entries in by_heading.items() if entries}


def _numbering(entry: Entry) -> tuple[bool, list[int], str]:
    """Table 9 before Table 10, and what has no number last."""
    numbers = [int(digits) for digits in re.findall(r"\d+", entry.id)]
    return not numbers, numbers, entry.id


def _distinct(values: Iterable[Any]) -> list[str]:
    """Each different fact once: the jobs of one study may have run on several machines."""
    facts: list[str] = []
    for value in values:
        if isinstance(value, dict):
            facts += [f"{key} {item}" for key, item in value.items()]
        elif value is not None:
            facts += map(str, value if isinstance(value, list) else [value])
    return sorted(set(facts), key=str.casefold)
