"""Puts the workflow into the wheel, so that the repository needs no second copy of it."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WorkflowHook(BuildHookInterface):
    """A static force-include fails on an absent part, and leaves editable installs a stale copy."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Include each of the `parts` of pyproject.toml that exists."""
        if version == "editable":
            return
        for part in self.config["parts"]:
            if Path(self.root, part).exists():
                build_data["force_include"][part] = f"rbfgrow/_workflow/{part}"
