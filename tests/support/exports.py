"""Running an exported model for real. Each runner gives its results by name, a row for each row."""

import ctypes
import json
import re
import runpy
import shutil
import subprocess
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import openpyxl
import pytest
import uv
from scipy.io import loadmat, savemat

from rbfgrow.export.formats import export_model

OLDEST_RUNTIME = "1.12.0"
STRICT = "-Wall -Wextra -Werror -pedantic -Wshadow -Wconversion -Wdouble-promotion"


def compile_c(folder, *arguments, compiler="cc", standard="c99"):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    command = [compiler, f"-std={standard}", *STRICT.split(), *arguments, "-lm"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def input_flags(model, codes):
    """1 for a row with an empty input but a tick, plus 2 for one with an input out of range."""
    flags = np.zeros(len(codes), int)
    for column, own in zip(model.encoding.inputs, codes.T, strict=True):
        is_inside = (column.low <= own) & (own <= column.high) & ~column.gaps(own)
        flags |= np.where(np.isnan(own), not column.is_ticks, 2 * ~is_inside)
    return flags


def run_c(model, codes, folder, **options):
    export_model(model, folder / "model.c", **options)
    compile_c(folder, "-include", "model.h", "-shared", "-fPIC", "model.c", "-o", "model.so")
    library, classes = ctypes.CDLL(folder / "model.so"), model.encoding.classes
    x = np.ascontiguousarray(codes, np.float32 if options.get("single") else np.float64)
    results = {}
    calls = {"": ["y"], "_proba": ["probabilities"], "_interval": ["lower", "upper"]}
    for suffix, names in calls.items():
        if function := getattr(library, f"rbfgrow_predict{suffix}", None):
            shape = (len(x), len(classes or model.encoding.targets))
            results |= {name: np.empty(shape, x.dtype) for name in names}
            for i, row in enumerate(x):
                function(row.ctypes, *(results[name][i].ctypes for name in names))
    results["input_check"] = [library.rbfgrow_check_inputs(row.ctypes) for row in x]
    if classes:
        results["label"] = [classes[library.rbfgrow_classify(row.ctypes)] for row in x]
    return results


def integer_header(path):
    """What the header of an integer file says of x and y."""
    macros = dict(re.findall(r"#define RBFGROW_(\w+) (.*)", path.read_text().replace("\\\n", "")))
    offsets, scales, y_offsets, y_scales = (
        np.array(macros[f"{side}_{part}"].strip("{}").split(","), float)
        for side in ("INPUT", "OUTPUT")
        for part in ("OFFSETS", "SCALES")
    )
    empty = -int(re.search(r"- (\d+)", macros["EMPTY"])[1])

    def encode(codes):
        x = np.rint((codes - offsets) * scales).clip(-(2**31), 2**31 - 1)
        return np.nan_to_num(x, nan=empty).astype(np.int64)

    return SimpleNamespace(encode=encode, decode=lambda y: y_offsets + y / y_scales, empty=empty)


def run_onnx(model, codes, folder, **options):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    export_model(model, folder / "model.onnx", **options)
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    settings = runtime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = runtime.InferenceSession(folder / "model.onnx", settings, ["CPUExecutionProvider"])
    x = codes.astype(np.float32 if options.get("single") else np.float64)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, {"x": x}), strict=True))


def run_oldest_onnx(model, codes, folder, **options):
    """In a Python of its own, since that runtime has no wheel for ours."""
    export_model(model, folder / "model.onnx", **options)
    np.save(folder / "x.npy", codes.astype(np.float32 if options.get("single") else np.float64))
    script = """if True:
        import json, numpy, onnxruntime
        session = onnxruntime.InferenceSession("model.onnx", providers=["CPUExecutionProvider"])
        results = zip(session.get_outputs(), session.run(None, {"x": numpy.load("x.npy")}))
        print(json.dumps({output.name: values.tolist() for output, values in results}))"""
    command = [uv.find_uv_bin(), "run", "--quiet", "--no-project", "--python", "3.10"]
    command += [
        "--with",
        f"onnxruntime=={OLDEST_RUNTIME}",
        "--with",
        "numpy<2",
        "python",
        "-c",
        script,
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {name: np.array(values) for name, values in json.loads(done.stdout).items()}


def run_python(model, codes, folder, **options):
    export_model(model, folder / "model.py", **options)
    module = runpy.run_path(folder / "model.py")
    results = {"y": module["predict"](codes), "input_check": module["check_inputs"](codes)}
    if "predict_interval" in module:
        results["lower"], results["upper"] = module["predict_interval"](codes).swapaxes(0, 1)
    if "predict_proba" in module:
        results["probabilities"] = module["predict_proba"](codes)
    if "classify" in module:
        results["label"] = [module["CLASS_LABELS"][i] for i in module["classify"](codes)]
    return results


def run_octave(model, codes, folder, **options):
    export_model(model, folder / "model.m", **options)
    savemat(folder / "x.mat", {"x": codes})
    names = ["y", "label", "probabilities"] if model.encoding.classes else ["y", "lower", "upper"]
    script = """load x.mat; results = cell(1, nargout('model')); [results{:}] = model(x);
        if numel(results) > 1 && iscell(results{2})
            results{2} = cellfun(@uint8, results{2}, 'UniformOutput', false); end
        save -v6 results.mat results"""
    subprocess.run(["octave-cli", "--norc", "--eval", script], cwd=folder, check=True)
    *values, flags = loadmat(folder / "results.mat")["results"][0]
    results = dict(zip(names, values, strict=False), input_check=flags.ravel())
    if "label" in results:
        results["label"] = [text.tobytes().decode() for text in results["label"].ravel()]
    return results


def recalculated(folder, workbook, rows):
    """The named cells, once LibreOffice has worked out a copy of the workbook for each row."""
    book = openpyxl.load_workbook(workbook)
    cells = {name: next(defined.destinations)[1] for name, defined in book.defined_names.items()}
    cells = dict(sorted(cells.items(), key=lambda item: int(item[1].rpartition("$")[2])))
    for number, row in enumerate(rows):
        for offset, value in enumerate(row):
            cell = book.active.cell(5 + offset, 2)
            cell.value = value
            if isinstance(value, str):
                cell.data_type = "s"
        book.save(folder / f"{number}.xlsx")
    books = calculated(folder, [f"{number}.xlsx" for number in range(len(rows))])
    return [{name: book.active[cell].value for name, cell in cells.items()} for book in books]


def calculated(folder, files):
    """The workbooks' values. openpyxl saved them without any, so LibreOffice must calculate."""
    profile = f"-env:UserInstallation={(folder.parent / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", *files]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return [openpyxl.load_workbook(folder / "out" / file, data_only=True) for file in files]


def pasted(folder, workbook, rows):
    """What the sheet `Rows` shows for these rows and the next, by its visible titles."""
    book = openpyxl.load_workbook(workbook)
    for number, row in enumerate(rows, start=2):
        for column, value in enumerate(row, start=1):
            cell = book["Rows"].cell(number, column, value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(folder / "pasted.xlsx")
    titles, *values = calculated(folder, ["pasted.xlsx"])[0]["Rows"].values
    shown = slice(len(rows[0]), titles.index("input_check") + 1)
    return [dict(zip(titles[shown], row[shown], strict=True)) for row in values[: len(rows) + 1]]


def as_typed(column, code):
    if np.isnan(code):
        return None
    if column.kind == "category":
        return dict(enumerate(column.categories)).get(code, "unseen")
    return code + 25_569 * (column.kind == "date")


def run_workbook(model, codes, folder, **options):
    with patch("rbfgrow.export.workbook.ROW_COUNTS", (len(codes) + 1,)):
        export_model(model, folder / "model.xlsx", **options)
    rows = [list(map(as_typed, model.encoding.inputs, row)) for row in codes]
    is_blank = np.isnan(codes).all(axis=1)  # In `Rows` that is no case, but in `Model` it is.
    *answers, unused = pasted(folder, folder / "model.xlsx", rows)
    assert not any(unused.values())
    for i in np.flatnonzero(is_blank):
        (answers[i],) = recalculated(folder, folder / "model.xlsx", [rows[i]])
    results = {"input_check": [row["input_check"] != "ok" for row in answers]}
    if model.encoding.classes:
        results["label"] = [row["prediction"] for row in answers]
    words = {"lower": "lower", "upper": "upper", "probabilities": "probability"}
    words["y"] = "score" if model.encoding.classes else "prediction"
    for result, word in words.items():
        if names := [name for name in answers[0] if name.startswith(word)]:
            results[result] = np.array([[row[name] for name in names] for row in answers])
    return results
