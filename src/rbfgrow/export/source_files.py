"""Writing generated source code."""

import textwrap
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rbfgrow.files import SEAL, output_path


def write_sources(
    templates: Mapping[Path, str], context: dict[str, Any], **filters: Callable[..., str]
) -> None:
    """Render each file's template. If one file is refused, none is written."""
    environment = Environment(
        loader=PackageLoader("rbfgrow.export", "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(filters)
    with ExitStack() as files:
        for path, template in templates.items():
            text = environment.get_template(template).render(context, seal=SEAL)
            files.enter_context(output_path(path)).write_text(text, "utf-8")


def wrapped(items: Iterable[str], indent: int) -> list[str]:
    """The items with commas between them, as indented lines."""
    margin = " " * indent
    return textwrap.TextWrapper(96, margin, margin, break_on_hyphens=False).wrap(", ".join(items))
