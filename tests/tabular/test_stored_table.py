from dataclasses import fields

import jsonschema
import numpy as np
import pytest
import yaml
from support.cli import castings
from support.doc_commands import ROOT

from rbfgrow.errors import InputError
from rbfgrow.recipes.table_rows import samples_of
from rbfgrow.tabular.options import TableOptions
from rbfgrow.tabular.reading import prepare_table
from rbfgrow.tabular.table import Table

FRAME = castings(20)


def prepared(tmp_path, text, **spec):
    (tmp_path / "t.csv").write_text(text)
    prepare_table({"table": str(tmp_path / "t.csv"), **spec}, tmp_path / "new" / "t.npz")
    return Table.load(tmp_path / "new" / "t.npz")


def test_the_checksum_follows_the_values_and_not_the_form(tmp_path):
    clean, german, edited = (
        prepared(tmp_path, text, target="strength").checksum()
        for text in (
            FRAME.to_csv(index=False),
            FRAME.to_csv(index=False, sep=";", decimal=","),
            FRAME.assign(temp=FRAME.temp + 1).to_csv(index=False),
        )
    )
    assert clean == german != edited


def test_a_split_is_filled_from_its_training_rows(tmp_path):
    frame = FRAME.assign(temp=[*FRAME.temp[:19], -999])
    spec = {"target": [5, "carbon"], "drop": ["poured", "alloy"], "missing": -999}
    table = prepared(tmp_path, frame.to_csv(index=False), **spec)
    encoding = table.encoding(np.arange(5))
    train, test = (samples_of(table, encoding, rows) for rows in (np.arange(5), np.array([19])))
    assert (table.n_rows, table.task) == (20, "regression")
    np.testing.assert_array_equal(train.y, frame[["strength", "carbon"]][:5])
    np.testing.assert_array_equal(test.X, [[frame.temp[:5].median()]])


def test_labels_become_class_indices(tmp_path):
    table = prepared(tmp_path, FRAME.to_csv(index=False), target="alloy")
    train = samples_of(table, table.encoding(), np.arange(15))
    assert table.task == "classification"
    assert [table.classes[int(k)] for k in train.y] == list(FRAME.alloy[:15])


def test_advice_names_config_keys(tmp_path):
    with pytest.raises(InputError, match=r"set ignore_rows: 22\."):
        prepared(tmp_path, FRAME.to_csv(index=False) + "the end\n", target="strength")
    assert not (tmp_path / "new").exists()


def test_the_schema_has_every_reading_option():
    schema = yaml.safe_load((ROOT / "workflow/schemas/table.schema.yaml").read_text())
    assert {field.name for field in fields(TableOptions)} <= schema["properties"].keys()
    jsonschema.validate({"table": "t.csv", "target": ["y", 2], "drop": []}, schema)
    with pytest.raises(jsonschema.ValidationError, match="dorp"):
        jsonschema.validate({"table": "t.csv", "target": "y", "dorp": []}, schema)
