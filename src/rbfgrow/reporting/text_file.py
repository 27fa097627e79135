"""An exhibit that is one file of text."""

from dataclasses import dataclass
from pathlib import Path

from rbfgrow.files import write_text


@dataclass(frozen=True)
class TextFile:
    """A file whose `name` is its path inside the study's folder."""

    name: str
    text: str

    def write(self, folder: Path, title: str = "") -> None:
        """Write the text as it is; a file has no title."""
        write_text(folder / self.name, self.text)
