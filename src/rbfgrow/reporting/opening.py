"""The report's first screen: the papers and a verdict on each claim, or the model to pick."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rbfgrow.files import write_text
from rbfgrow.reporting.cells import Mark
from rbfgrow.reporting.escaping import escape_html
from rbfgrow.reporting.table import Table, mark_html
from rbfgrow.reporting.wording import sentences


@dataclass(frozen=True)
class ClaimLine:
    """A line of verdict, `statement` and a short `result`, which opens to show the rest.

    `quote` is the author's own words, without quotation marks, and `where` their section.
    `ours` marks a test that we added and the authors did not make. `exhibit` is the name of the
    table or figure that shows it.
    """

    statement: str
    mark: Mark
    result: str = ""
    quote: str = ""
    where: str = ""
    evidence: str = ""
    ours: bool = False
    exhibit: str = ""


@dataclass(frozen=True)
class Source:
    """A paper, a `tally` of its verdicts, its claims, and its `methods` by their full names."""

    name: str
    tally: str
    title: str
    citation: str
    claims: Sequence[ClaimLine]
    methods: str = ""
    remark: str = ""


@dataclass(frozen=True)
class Heading:
    """A heading among an Opening's details."""

    text: str


@dataclass(frozen=True)
class Command:
    """A shell command among an Opening's details. One click selects it."""

    text: str


Detail = Table | Heading | Command | list[str] | str


@dataclass(frozen=True)
class Opening:
    """The top of the report, in plain text. Among `details`, a list of strings gives bullets."""

    heading: str
    lead: str
    sources: Sequence[Source] = ()
    details: Sequence[Detail] = ()
    name: str = "parts/opening.html"

    def write(self, folder: Path, title: str = "") -> None:
        """Write the part that the report opens with."""
        write_text(folder / self.name, self.to_html())

    def to_html(self) -> str:
        """A fragment for the report."""
        lines = [f"<h2>{escape_html(self.heading)}</h2>"]
        for number, source in enumerate(self.sources):
            link = f'<a href="#source-{number}">{escape_html(source.name)}</a>'
            lines.append(f'<p class="tally">{link} {escape_html(source.tally)}</p>')
        if self.lead:
            lines.append(f'<p class="lead">{escape_html(self.lead)}</p>')
        for number, source in enumerate(self.sources):
            lines += [
                f'<h3 class="source" id="source-{number}"><cite>{escape_html(source.title)}</cite>',
                f"<small>{escape_html(source.citation)}</small></h3>",
                *_notes(source.methods),
                *map(_claim, source.claims),
                *_notes(source.remark),
            ]
        return "\n".join([*lines, *map(_detail, self.details)]) + "\n"


def _notes(text: str) -> list[str]:
    return [f'<p class="note">{escape_html(text)}</p>'] if text else []


def _claim(claim: ClaimLine) -> str:
    statement = escape_html(claim.statement)
    if claim.ours:
        statement += ' <span class="tag">our test</span>'
    if claim.result:
        statement += f' <span class="muted">({escape_html(claim.result)})</span>'
    if claim.exhibit:
        statement += f' <a class="exhibit" href="#{html.escape(claim.exhibit)}">exhibit</a>'
    source = sentences(claim.quote and f"“{claim.quote}”", claim.where and f"({claim.where})")
    paragraphs = [text for text in (source, claim.evidence) if text]
    return (
        f'<details class="claim"><summary>{mark_html(claim.mark, named=True)} '
        f"<span>{statement}</span></summary>\n"
        + "".join(f"<p>{escape_html(text)}</p>\n" for text in paragraphs or [claim.mark.meaning])
        + "</details>"
    )


def _detail(detail: Detail) -> str:
    if isinstance(detail, Table):
        return detail.to_html()
    if isinstance(detail, Heading):
        return f"<h3>{escape_html(detail.text)}</h3>"
    if isinstance(detail, Command):
        return f"<pre><code>{html.escape(detail.text)}</code></pre>"
    if isinstance(detail, list):
        return f"<ul>{''.join(f'<li>{escape_html(item)}</li>' for item in detail)}</ul>"
    return f"<p>{escape_html(detail)}</p>"
