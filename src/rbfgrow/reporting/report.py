"""report.html: all of a study on one page that needs no other file and no network."""

import base64
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from rbfgrow.files import write_text
from rbfgrow.study.results import StudyResults

# An exhibit's name starts with the key of its section. Each paper's come in the paper's order.
SUMMARY = "ledger"
PAPERS = {"reiner": "Reiner (2015)", "ke": "Ke et al. (2018)"}

# Shown at this share of its pixels, a page-wide figure is as wide as the text.
SCREEN_SCALE = 0.6


@dataclass(frozen=True)
class Entry:
    """A table or figure on the page. `part` is HTML that its exhibit escaped."""

    name: str
    title: str
    part: str
    png: str = ""
    size: tuple[int, ...] = ()


def write_report(
    folder: str,
    title: str,
    tables: dict[str, str],
    figures: dict[str, str],
    experiments: list[str],
) -> None:
    """Gather what the exhibits wrote into report.html. Tables and figures map names to titles."""
    root = Path(folder)
    table_entries = [Entry(name, tables[name], _part(root, name)) for name in tables]
    figure_entries = [_figure(root, name, figures[name]) for name in figures]
    results = StudyResults(root)
    provenance = {name: results.provenance(name) for name in experiments}

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    source = resources.files("rbfgrow.reporting").joinpath("report.html.jinja")
    page = environment.from_string(source.read_text(encoding="utf-8")).render(
        title=title,
        summary=_part(root, "summary"),
        overview=[entry for entry in figure_entries + table_entries if _key(entry) == SUMMARY],
        sections=_sections(table_entries, figure_entries),
        experiments={name: results.cube(name) for name in experiments},
        environment={
            label: _distinct(record.get(key) for record in provenance.values())
            for key, label in [("libraries", "Libraries"), ("cpu", "CPU"), ("threads", "Threads")]
        },
        datasets={
            name: dataset
            for record in provenance.values()
            for name, dataset in record["datasets"].items()
            if "generator" not in dataset
        },
        skipped=sorted(
            {
                label
                for record in provenance.values()
                for label in record.get("skipped_datasets", {}).values()
            }
        ),
    )
    write_text(root / "report.html", page + "\n")


def _part(root: Path, name: str) -> str:
    return (root / "parts" / f"{name}.html").read_text(encoding="utf-8")


def _figure(root: Path, name: str, title: str) -> Entry:
    png = (root / "figures" / f"{name}.png").read_bytes()
    pixels = struct.unpack(">II", png[16:24])  # width and height, in the PNG's first chunk
    size = tuple(round(SCREEN_SCALE * length) for length in pixels)
    return Entry(name, title, _part(root, name), base64.b64encode(png).decode(), size)


def _key(entry: Entry) -> str:
    return entry.name.partition("_")[0]


def _sections(tables: list[Entry], figures: list[Entry]) -> dict[str, list[Entry]]:
    sections = {
        f"{paper}: {kind}": sorted((e for e in entries if _key(e) == key), key=_numbering)
        for key, paper in PAPERS.items()
        for kind, entries in [("tables", tables), ("figures", figures)]
    }
    rest = "Further results" if any(sections.values()) else "Results"
    sections[rest] = [e for e in tables + figures if _key(e) not in (SUMMARY, *PAPERS)]
    return {heading: entries for heading, entries in sections.items() if entries}


def _numbering(entry: Entry) -> tuple[bool, list[int], str]:
    """Table 9 before Table 10, and what has no number last."""
    numbers = [int(digits) for digits in re.findall(r"\d+", entry.name)]
    return not numbers, numbers, entry.name


def _distinct(values: Iterable[Any]) -> list[str]:
    """Each different fact once: the jobs of one study may have run on several machines."""
    facts: list[str] = []
    for value in values:
        if isinstance(value, dict):
            facts += [f"{key} {item}" for key, item in value.items()]
        elif value is not None:
            facts += map(str, value if isinstance(value, list) else [value])
    return sorted(set(facts), key=str.casefold)
