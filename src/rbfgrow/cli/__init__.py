"""The command line."""

from rbfgrow.cli.commands import main

__all__ = ["main"]
