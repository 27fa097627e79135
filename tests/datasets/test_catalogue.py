"""The entries of config/datasets.yaml, and their schema."""

import pkgutil
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from jsonschema import Draft202012Validator

from rbfgrow.datasets.benchmarks import fetch, normalise

ROOT = Path(__file__).parents[2]
ENTRIES = yaml.safe_load((ROOT / "config/datasets.yaml").read_text("utf-8"))["datasets"]
SCHEMA = yaml.safe_load((ROOT / "workflow/schemas/dataset.schema.yaml").read_text("utf-8"))
PACKAGED_SHAPES = {
    "abalone": (4177, 8),
    "auto_mpg": (392, 7),
    "auto_price": (159, 15),
    "boston_housing": (506, 13),
    "computer_activity": (8192, 12),
    "machine_cpu": (209, 6),
    "satimage": (6435, 36),
}


def test_every_entry_fits_the_schema():
    Draft202012Validator.check_schema(SCHEMA)
    for entry in ENTRIES.values():
        Draft202012Validator(SCHEMA).validate(entry)


@pytest.mark.parametrize(
    "change",
    [
        {"lable": "Abalone"},
        {"task": "ranking"},
        {"sha256": "abc"},
        {"generator": "my.generator"},
        {"params": {}},
        {"layout": {"format": "text", "target": 0}},
        {"layout": {"format": "matlab", "target": "y"}},
    ],
)
def test_the_schema_refuses_mistakes(change):
    assert not Draft202012Validator(SCHEMA).is_valid(ENTRIES["abalone"] | change)


@pytest.mark.parametrize("name", PACKAGED_SHAPES)
def test_packages_carry_the_same_content_as_the_originals(tmp_path, monkeypatch, name):
    # No addresses, so that a fault here cannot turn into a download.
    entry = ENTRIES[name] | {"files": [f | {"addresses": []} for f in ENTRIES[name]["files"]]}
    monkeypatch.delitem(sys.modules, entry["package"]["module"], raising=False)
    fetch(name, entry, tmp_path)
    samples = normalise(name, entry, tmp_path)
    assert samples.X.shape == PACKAGED_SHAPES[name]
    assert samples.checksum() == entry["sha256"]
    assert entry["package"]["module"] not in sys.modules


@pytest.mark.parametrize("name", [name for name in ENTRIES if "generator" in ENTRIES[name]])
def test_generated_sets_follow_from_the_seed(name):
    generator = pkgutil.resolve_name(ENTRIES[name]["generator"])
    first, again = (
        generator(np.random.default_rng(1000), **ENTRIES[name]["params"]) for _ in range(2)
    )
    assert [part.checksum() for part in first] == [part.checksum() for part in again]
