"""Writes the fixtures of the present model format, into format_<number>/:

    PYTHONPATH=tests python tests/storage/make_fixtures.py [NAME ...]

They stand for the models that users have saved. Add one for a new estimator by giving its name.
Once a release has written a kind of file, change the loader and never that fixture.
"""

import json
import sys
from pathlib import Path

import numpy as np
from support.cli import castings
from support.models import ESTIMATORS, answers_of, problem, small

import rbfgrow
from rbfgrow.storage.container import FORMAT_VERSION

FOLDER = Path(__file__).parent / f"format_{FORMAT_VERSION}"
RECORD = FOLDER / "predictions.json"
TABLES = {
    "table_of_numbers": "strength",
    "table_of_labels": "alloy",
    "table_of_truths": "is_strong",
    "table_with_gaps": ["strength", "life"],
}


def table(name, n_rows, seed):
    """Castings. Those with gaps also have a marker, and a partial target that spans decades."""
    frame = castings(n_rows, seed)
    if name == "table_of_truths":
        return frame.assign(is_strong=frame.strength > 50).drop(columns="strength")
    if name == "table_with_gaps":
        noise = np.random.default_rng(seed).normal(0, 0.2, n_rows)
        frame["life"] = np.exp(4 * frame.carbon + noise).where(frame.index % 5 > 0)
        frame.loc[1::8, "carbon"] = frame.loc[2::20, "alloy"] = np.nan
        frame.loc[3, "temp"] = -999
    return frame


def fitted(name):
    """A model, and rows for it to predict."""
    if name in TABLES:
        model = rbfgrow.fit_table(table(name, 120, 1000), TABLES[name], max_units=4, folds=2)
        return model, table(name, 4, 1001).to_dict("list")
    (X, y), inputs = problem(40), problem(4, seed=1001)[0]
    model = small(name)
    if name.startswith("Compact"):  # an oblique ridge for a direction, a long tail for a warp
        X, model = problem(400)[0], getattr(rbfgrow, name)(max_units=6)
        y = np.sin(3 * X.sum(axis=1)) + np.random.default_rng(1000).normal(0, 0.1, 400)
        X[:, 0], inputs[:, 0] = np.exp(4 * X[:, 0]), np.exp(4 * inputs[:, 0])
    if name.endswith("Classifier"):
        y = ["high" if value > 0 else "low" for value in y]
    return model.fit(X, y), inputs.tolist()


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    record = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    for name in sys.argv[1:] or [*ESTIMATORS, *TABLES]:
        model, inputs = fitted(name)
        rbfgrow.save(model, FOLDER / f"{name}.nc")
        answers = {method: values.tolist() for method, values in answers_of(model, inputs).items()}
        record[name] = {"inputs": inputs, "answers": answers}
    lines = (f"{json.dumps(name)}: {json.dumps(record[name])}" for name in sorted(record))
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
