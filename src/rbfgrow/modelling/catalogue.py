"""The algorithm catalogue, and the options that choose and adjust an entry for a user's table."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple

import numpy as np
import yaml

from rbfgrow.errors import Fix, InputError, Option
from rbfgrow.files import workflow_root
from rbfgrow.recipes.recipe import Recipe, recipe_from_entry
from rbfgrow.storage.classes import is_listed_path
from rbfgrow.tabular.options import TableOptions
from rbfgrow.tabular.wording import shown

Entry = dict[str, Any]

# The papers' learners take inputs as given, and their defaults assume these ranges.
_PAPERS_SCALING = {"inputs": [-1, 1], "target": [0, 1]}
_EVERY_SIZE_UP_TO = 20
DEFAULTS = {"regression": "CompactRBF", "classification": "CompactRBF-classifier"}


@dataclass(frozen=True)
class FitOptions(TableOptions):
    """All the options of `fit`, but for the files that it writes."""

    algorithm: Any = None
    units: int | None = None
    max_units: int | None = None
    max_bytes: int | None = None
    param: Any = None
    loss: str | None = None
    class_weight: Any = None
    folds: int | None = None
    seed: int = 0
    n_jobs: int = -1

    CHOICES: ClassVar = TableOptions.CHOICES | {"loss": ("squared_error", "robust")}

    def __post_init__(self) -> None:
        super().__post_init__()
        sizes = dict.fromkeys(("units", "max_units", "max_bytes"), 1)
        for key, least in (sizes | {"folds": 2, "seed": 0, "n_jobs": -1}).items():
            value = getattr(self, key)
            if value is not None and not (isinstance(value, int | np.integer) and value >= least):
                raise InputError(f"{key} must be a whole number from {least} up; got {value!r}.")
        if not isinstance(self.algorithm, str | None):
            raise InputError("algorithm must be a name, such as 'ErrCor'. Parameters go in param.")


class Choice(NamedTuple):
    """A recipe, the name that messages give it, and whether a model file can hold its result."""

    name: str
    recipe: Recipe
    can_be_saved: bool

    def limited(self, max_parameters: int) -> "Choice":
        """The same with at most so many parameters, unless it already has a lower limit."""
        ((label, params),) = self.recipe.variants.items()
        given = params.get("max_parameters")
        if given is None or (isinstance(given, int | np.integer) and given > max_parameters):
            params = params | {"max_parameters": max_parameters}
        return self._replace(recipe=replace(self.recipe, variants={label: params}))


@cache
def _packaged_catalogue() -> dict[str, Entry]:
    return read_catalogue(workflow_root())


def read_catalogue(root: Path) -> dict[str, Entry]:
    """The entries of a workflow folder's config/algorithms.yaml, by name."""
    path = root / "config/algorithms.yaml"
    try:
        entries = yaml.safe_load(path.read_bytes())["algorithms"]
        return {str(name): dict(entry) for name, entry in entries.items()}
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a valid list of algorithms: {error}") from None


def find_entry(asked: str, catalogue: Mapping[str, Entry] | None = None) -> tuple[str, Entry]:
    """The name and entry that `asked` means, whatever its case and hyphens.

    An entry can also be asked for by its label. The class name of one of rbfgrow's estimators
    selects the first entry that uses it.
    """
    catalogue = _packaged_catalogue() if catalogue is None else catalogue
    names = {_key(name): name for name in catalogue}
    for name, entry in catalogue.items():
        names.setdefault(_key(str(entry.get("label", name))), name)
        if can_be_saved(entry):
            names.setdefault(_key(class_name(entry)), name)
    found = asked if asked in catalogue else names.get(_key(asked))
    if found is None:
        close = difflib.get_close_matches(_key(asked), names, n=1)
        hint = f" Did you mean {names[close[0]]}?" if close else ""
        raise InputError(
            Option("algorithm"),
            f" {shown(asked)} is unknown.{hint} The names are {', '.join(catalogue)}.",
        )
    return found, dict(catalogue[found])


def table_entry(entry: Entry, most_units: int | None = None) -> Entry:
    """Complete an entry so that it suits any table. Most entries need no change.

    A learner from the papers whose entry has no `rescale` gets the ranges that it assumes.
    If it grows, it takes the size with the lowest error on a quarter of its training rows.
    """
    if "rescale" in entry or not can_be_saved(entry):
        return entry
    entry = entry | {"rescale": dict(_PAPERS_SCALING)}
    if entry.get("size") == "max_units" and not entry.keys() & {"neurons", "choose_size"}:
        most_units = (
            most_units or resolve_name(entry["estimator"])(**entry.get("params", {})).max_units
        )
        entry |= {"choose_size": _sizes_up_to(most_units), "folds": 1}
    return entry


def can_be_saved(entry: Mapping[str, Any]) -> bool:
    """Whether a model file can hold the entry's estimator, so that it can be exported too."""
    return is_listed_path(entry.get("estimator", ""))


def class_name(entry: Mapping[str, Any]) -> str:
    """The name of the estimator's class."""
    return entry["estimator"].rpartition(".")[2]


def cannot_be_saved(name: str) -> str:
    """The message for another library's estimator, which a model file cannot hold."""
    return f"{name} cannot be saved or exported: a model file holds only rbfgrow's own networks."


def _key(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.casefold())


def _sizes_up_to(most: int) -> list[int]:
    """Every small size, and then steps of a tenth."""
    sizes = [1]
    while sizes[-1] < most:
        step = 1 if sizes[-1] < _EVERY_SIZE_UP_TO else sizes[-1] // 10
        sizes.append(min(sizes[-1] + step, most))
    return sizes


def choose_recipe(options: FitOptions, task: str) -> Choice:
    """The recipe of the algorithm, with its size and parameters as the options say."""
    name, entry = find_entry(options.algorithm or _default(options, task))
    if can_be_saved(entry) and not entry.get("rescale"):
        name = class_name(entry)
    known = _parameters(name, entry)
    if options.max_bytes and not (can_be_saved(entry) and "max_parameters" in known):
        fix = Fix("algorithm", DEFAULTS[task], "Leave it out, or")
        raise InputError(f"{name} cannot be pruned to ", Option("max_bytes"), ".", fix)
    asked = _named_options(name, known, options, task) | _params(name, known, options.param)
    entry = _with_size(name, entry, known, options, asked)
    entry["params"] = entry.get("params", {}) | asked
    entry["tune"] = {
        key: values for key, values in entry.get("tune", {}).items() if key not in asked
    }
    return Choice(name, recipe_from_entry(name, entry), can_be_saved(entry))


def _default(options: FitOptions, task: str) -> str:
    """The default algorithm for the task.

    If `param` has a key that only the regressor takes, labels are fitted by it, by least squares.
    """
    keys = {key for _, key, _ in _pairs(options.param)}
    usual, regressor = (set(_parameters(*find_entry(DEFAULTS[t]))) for t in (task, "regression"))
    return DEFAULTS["regression" if keys & (regressor - usual) else task]


def _parameters(name: str, entry: Entry) -> list[str]:
    try:
        return list(signature(resolve_name(entry["estimator"])).parameters)
    except ImportError as error:
        raise InputError(
            f"{name} needs {error.name}, which is not installed. Install it."
        ) from None


def _with_size(
    name: str, entry: Entry, known: list[str], options: FitOptions, params: dict[str, Any]
) -> Entry:
    """The entry with its size fixed or capped. A size that `params` holds is taken out of it."""
    units, most, key = options.units, options.max_units, entry.get("size")
    if units and most:
        both = Option("units"), " fixes the size and ", Option("max_units")
        raise InputError(*both, " caps it. Give only one.")
    if (units and not key) or (most and "max_units" not in known):
        given, other = ("units", "max_units") if units else ("max_units", "units")
        takes_other = "max_units" in known if units else key
        fix = ("Use ", Option(other), ".") if takes_other else ("Leave it out.",)
        raise InputError(f"{name} takes no ", Option(given), ". ", *fix)
    if key == "max_units":
        most = params.pop(key, most)
        if most is not None and not (isinstance(most, int | np.integer) and most > 0):
            raise InputError(f"max_units must be a whole number from 1 up; got {most!r}.")
    elif most:
        params.setdefault("max_units", most)
    entry = table_entry(entry, most)
    if units:
        entry.pop("choose_size", None)
        params.setdefault(str(key), units)
    elif most and "choose_size" in entry:
        entry["choose_size"] = [*(size for size in entry["choose_size"] if size < most), most]
    return entry


def _named_options(name: str, known: list[str], options: FitOptions, task: str) -> dict[str, Any]:
    """The options that are the estimator's parameters of the same name."""
    params = options.target_params()
    if options.loss == "robust":
        params["loss"] = options.loss
    if options.class_weight is not None:
        params["class_weight"] = options.class_weight
    for key in params:
        its_task = "classification" if key == "class_weight" else "regression"
        if task != its_task:
            raise InputError(Option(key), f" is for {its_task}, and this is {task}. Leave it out.")
        if key not in known:
            fix = Fix("algorithm", DEFAULTS[task], "Leave it out, or")
            raise InputError(f"{name} takes no ", Option(key), ".", fix)
    return params


def _pairs(given: Any) -> list[tuple[str, str, Any]]:
    """The text, key and value of each parameter in a mapping, or in texts KEY=VALUE."""
    if isinstance(given, Mapping):
        return [(str(key), str(key), value) for key, value in given.items()]
    return [_parsed(text) for text in ([given] if isinstance(given, str) else given or ())]


def _params(name: str, known: list[str], given: Any) -> dict[str, Any]:
    pairs = _pairs(given)
    for text, key, _ in pairs:
        if key not in known and "__" not in key:
            raise InputError(
                Option("param"),
                f" {shown(text)} must be KEY=VALUE, with a parameter of {name}: ",
                f"{', '.join(known)}.",
            )
    return {key: value for _, key, value in pairs}


def _parsed(pair: str) -> tuple[str, str, Any]:
    """The text, its key, and its value: a number, true, false, none, a list, or else text."""
    key, equals, text = (part.strip() for part in pair.partition("="))
    key = key if equals else ""
    for convert in (int, float):  # YAML would read 1e-4 as text
        try:
            return pair, key, convert(text)
        except ValueError:
            continue
    try:
        return pair, key, None if text.lower() == "none" else yaml.safe_load(text)
    except yaml.YAMLError:
        raise InputError(
            Option("param"), f" has the value {shown(text)}, which cannot be read."
        ) from None
