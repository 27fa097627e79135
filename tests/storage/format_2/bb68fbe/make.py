"""How commit bb68fbe, which is release 2, made the files of this folder. Never run it again."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import rbfgrow

FOLDER = Path(__file__).parent
rng = np.random.default_rng(1000)


def arrays(n_rows, n_inputs=4):
    X = rng.uniform(-1, 1, (n_rows, n_inputs))
    ridge = np.sin(3 * X[:, :3].sum(axis=1)) + 0.1 * np.exp(X[:, 1]) * rng.normal(size=n_rows)
    positive = np.exp(X[:, 2]) + 0.2 * rng.uniform(size=n_rows)
    X[:, 0] = np.exp(4 * X[:, 0])
    return X, np.column_stack([ridge, positive])


def frame(n_rows):
    table = pd.DataFrame(
        {
            "temp": rng.uniform(900, 1500, n_rows).round(1),
            "carbon": rng.uniform(-1, 1, n_rows).round(2),
            "alloy": rng.choice(["brass", "cast iron", "steel"], n_rows),
            "poured": (np.datetime64("2024-01-01") + rng.integers(0, 300, n_rows)).astype(str),
        }
    )
    peak = 100 * np.exp(-(((table.temp - 1200) / 150) ** 2)) + 10 * (table.alloy == "steel")
    table["strength"] = peak + rng.normal(0, 2, n_rows)
    table["cost"] = 3 + table.carbon + rng.normal(0, 0.1, n_rows)
    table["sound"] = table.strength + rng.normal(0, 10, n_rows) > 40
    table["grade"] = np.digitize(table.strength, [20, 70])
    table.loc[::7, "carbon"] = np.nan
    table.loc[1::9, "alloy"] = None
    return table


(X, Y), new = arrays(400), arrays(6)[0]
new[-1] *= 3
wide, new_wide = arrays(60, 160), arrays(2, 160)[0].round(2)
table, inputs = frame(150), ["temp", "carbon", "alloy", "poured"]
new_table = frame(8)[inputs]
new_table.loc[2, "temp"], new_table.loc[3, "alloy"], new_table.loc[4, "temp"] = np.nan, "tin", 1900


def table_model(*targets, **options):
    model = rbfgrow.fit_table(table[[*inputs, *targets]], target=list(targets), **options)
    return model, new_table.astype(object).where(new_table.notna(), None).to_dict("list")


classifier = rbfgrow.CompactRBFClassifier
MODELS = {
    "one_target": (rbfgrow.CompactRBF(max_units=8).fit(X, Y[:, 0]), new),
    "two_targets": (rbfgrow.CompactRBF(max_units=8).fit(X, Y), new),
    "robust": (rbfgrow.CompactRBF(3, loss="robust").fit(X, Y[:, 1]), new),
    "wide": (rbfgrow.CompactRBF(max_units=2).fit(wide[0], wide[1][:, 1]), new_wide),
    "two_classes": (classifier(max_units=12).fit(X, Y[:, 0] > 0), new),
    "three_classes": (classifier(max_units=12).fit(X, np.digitize(Y[:, 0], [-0.5, 0.5])), new),
    "table_one_target": table_model("strength", max_units=8),
    "table_two_targets": table_model("strength", "cost", max_units=8),
    "table_two_classes": table_model("sound", max_units=8),
    "table_three_classes": table_model("grade", task="classification", max_units=8),
}
warnings.simplefilter("ignore")
lines = []
for name, (model, rows) in MODELS.items():
    rbfgrow.save(model, FOLDER / f"{name}.nc")
    methods = ["predict", *(["predict_proba"] if "classes" in name else ["predict_interval"])]
    record = {
        "inputs": rows if name.startswith("table") else rows.tolist(),
        "answers": {method: getattr(model, method)(rows).tolist() for method in methods},
    }
    lines.append(f"{json.dumps(name)}: {json.dumps(record)}")
(FOLDER / "predictions.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
