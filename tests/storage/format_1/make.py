"""How the files in this folder were made:

    PYTHONPATH=tests python tests/storage/format_1/make.py [NAME ...]

They stand for the models that users have saved. Add one for a new estimator by giving its name.
Once a release has written a kind of file, change the loader and never that fixture.
"""

import json
import sys
from pathlib import Path

import numpy as np
from support.models import ESTIMATORS, problem, small, table_codes, table_model

import rbfgrow

FOLDER = Path(__file__).parent
RECORD = FOLDER / "predictions.json"


def make(name):
    if name == "TableModel":
        model, inputs = table_model(), table_codes(4, seed=1001)
        outputs = model.predict_codes(inputs)
    else:
        X, y = problem(40)
        if name == "LeastSquaresClassifier":
            y = ["high" if value > 0 else "low" for value in y]
        inputs = problem(4, seed=1001)[0]
        if name == "CompactRBF":  # a long tail, which it warps
            X[:, 0], inputs[:, 0] = np.exp(4 * X[:, 0]), np.exp(4 * inputs[:, 0])
        model = small(name).fit(X, y)
        outputs = model.predict(inputs)
    rbfgrow.save(model, FOLDER / f"{name}.nc")
    return {"inputs": inputs.tolist(), "outputs": outputs.tolist()}


if __name__ == "__main__":
    record = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    record |= {name: make(name) for name in sys.argv[1:] or [*ESTIMATORS, "TableModel"]}
    lines = (f"{json.dumps(name)}: {json.dumps(record[name])}" for name in sorted(record))
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
