"""Bringing the tree of an older model file up to date, one format at a time.

A step only adds what its format lacked, with values that keep the model's predictions unchanged.
"""

from collections.abc import Callable, Iterator
from typing import Any

Tree = dict[str, Any]

_NO_ROWS = {"array": [], "dtype": "<i8", "shape": [0]}


def upgrade(tree: Any, version: int) -> None:
    """Change the tree of a file of this format, in place, into that of the present format."""
    for older in range(version, len(STEPS) + 1):
        for node in list(_objects(tree)):
            STEPS[older](node)


def _objects(tree: Any) -> Iterator[Tree]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for item in tree:
            yield from _objects(item)


def _from_format_1(node: Tree) -> None:
    """Format 2 added error bars, directions, a robust loss and a table model's description.

    New parameters and new fields of records have defaults that mean format 1's behaviour.
    """
    if node.get("estimator") == "CompactRBF" and node["state"]:
        node["state"] |= {"error_model_": None, "distrusted_rows_": _NO_ROWS}
        node["state"] |= {"teacher_weights_": None}


def _from_format_2(node: Tree) -> None:
    """Format 3 added links, bounds and an error model for each target, and table estimators."""
    if node.get("record") == "TableModel":
        # Importances are now by target. `show` works them out again from the inputs' summaries.
        state = {
            f"{key}_": tree for key, tree in node.pop("fields").items() if key != "importances"
        }
        node |= {"estimator": node.pop("record"), "params": {}, "state": state}
    if node.get("estimator") in ("CompactRBF", "CompactRBFClassifier") and node["state"]:
        node["state"]["size_path_"] = None
    if node.get("estimator") == "CompactRBF" and (state := node["state"]):
        shared = state.pop("error_model_")
        state["error_models_"] = {"tuple": [shared] if shared else []}
        state |= {"link_": "identity", "bounds_": None}
    if node.get("estimator") == "CompactRBFClassifier" and node["state"]:
        node["state"] |= {"distrusted_rows_": _NO_ROWS}


# The step that upgrades each format to the next.
STEPS: dict[int, Callable[[Tree], None]] = {1: _from_format_1, 2: _from_format_2}
