"""Running the commands that a page of the manual shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def shell_blocks(page):
    """The text of each ```sh block of a Markdown file, given relative to the repository."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(r"^```(?:sh|bash)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run_shell(blocks, folder):
    """Run blocks in one shell in `folder`, stopping at the first failure; return their output.

    This environment's `python`, `rbfgrow` and `snakemake` come first on the path.
    """
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-eux", "-o", "pipefail", "-c", "\n".join(blocks)],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
