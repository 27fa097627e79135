"""No output destroys a user's file. A killed writer's scratch is cleared, and a live one's kept."""

import bz2
import gzip
import lzma
import stat
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import rbfgrow
from rbfgrow.cli import main
from rbfgrow.cli.launcher import copy_log
from rbfgrow.errors import InputError
from rbfgrow.files import atomic_path, write_text

QUICK = ("--target", "y", "--algorithm", "ErrCor", "--units", 2, "--n-jobs", 1)
WRITER = """
import sys
from rbfgrow.files import atomic_path

with atomic_path(sys.argv[1]) as scratch:
    scratch.write_text("half")
    print(scratch.name, flush=True)
    input()
"""


def test_the_next_write_clears_what_a_killed_writer_left(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "a.txt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        scratch = tmp_path / writer.stdout.readline().decode().strip()
        write_text(tmp_path / "b.txt", "whole")
        assert scratch.read_text() == "half"
        writer.kill()
    elsewhere = tmp_path / f".partial-00000000-{writer.pid}-0123abcd.txt"
    not_ours = tmp_path / ".partial-20240131.csv"
    for file in elsewhere, not_ours:
        file.touch()
    write_text(tmp_path / "b.txt", "whole")
    assert set(tmp_path.iterdir()) == {elsewhere, not_ours, tmp_path / "b.txt"}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A folder with a small table and its model."""
    folder, x = tmp_path_factory.mktemp("inputs"), np.random.default_rng(1000).random(40)
    pd.DataFrame({"x": x, "y": np.sin(3 * x)}).to_csv(folder / "train.csv", index=False)
    run("fit", folder / "train.csv", *QUICK, "-o", folder / "model.nc")
    return folder


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    if result.exit_code:
        raise InputError(result.output)


def write(inputs, path):
    """Write the file in the way that its name says."""
    model, table = inputs / "model.nc", inputs / "train.csv"
    match path.stem:
        case "save":
            rbfgrow.save(rbfgrow.load(model), path)
        case "export_model":
            rbfgrow.export_model(rbfgrow.load(model), path)
        case "fit":
            run("fit", table, *QUICK, "-o" if path.suffix == ".nc" else "--plot", path)
        case "export" | "show":
            run(path.stem, model, "-o", path)
        case "check":
            run("check", model, table, "--plot", path)
        case _:
            run("predict", model, table, "-o", path)


OUTPUTS = [
    *("save.nc", "fit.nc", "fit.png", "show.pdf", "show.svg", "predict.csv", "export_model.py"),
    *("export.c", "export.m", "export.onnx", "export.xlsx", "check.png"),
]


@pytest.mark.parametrize("name", OUTPUTS)
def test_only_our_unchanged_file_is_replaced_and_it_keeps_its_mode_and_links(
    inputs, tmp_path, name
):
    path, target = tmp_path / name, tmp_path / "elsewhere"
    path.write_text("my,work\n")
    with pytest.raises(InputError, match="did not write"):
        write(inputs, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["my,work\n"]

    path.unlink()
    path.symlink_to(target.name)
    write(inputs, path)
    target.chmod(0o600)
    first = target.stat().st_ino
    write(inputs, path)
    assert path.is_symlink() and target.stat().st_ino != first
    assert stat.S_IMODE(target.stat().st_mode) == 0o600

    content = bytearray(target.read_bytes())
    content[content.index(b"prediction") if name.endswith("csv") else len(content) // 2] ^= 1
    target.write_bytes(content)
    with pytest.raises(InputError, match="unchanged"):
        write(inputs, path)
    assert target.read_bytes() == content


def test_a_sealed_picture_is_valid(inputs, tmp_path):
    write(inputs, tmp_path / "show.png")
    with Image.open(tmp_path / "show.png") as picture:
        picture.verify()


def test_a_bare_plot_keeps_a_picture_of_that_name(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (2, 2)).save("train.png")
    with pytest.raises(InputError, match=r"--plot would replace train\.png"):
        run("fit", inputs / "train.csv", *QUICK, "--plot")
    with Image.open("train.png") as picture:
        assert picture.size == (2, 2)


def test_a_workbook_to_which_pandas_added_a_sheet_is_kept(inputs, tmp_path):
    write(inputs, path := tmp_path / "export.xlsx")
    with pd.ExcelWriter(path, mode="a", engine="openpyxl") as book:
        pd.DataFrame({"mine": [1]}).to_excel(book, sheet_name="Notes")
    with pytest.raises(InputError, match="unchanged"):
        write(inputs, path)
    assert pd.read_excel(path, "Notes")["mine"].tolist() == [1]


def test_an_edited_header_keeps_both_files_but_line_endings_are_no_edit(inputs, tmp_path):
    write(inputs, source := tmp_path / "export.c")
    source.write_bytes(before := source.read_bytes().replace(b"\n", b"\r\n"))
    header = source.with_suffix(".h")
    header.write_text((original := header.read_text()) + "int mine;")
    with pytest.raises(InputError, match=r"would replace .*export\.h"):
        rbfgrow.export_model(rbfgrow.load(inputs / "model.nc"), source)
    assert source.read_bytes() == before and len(list(tmp_path.iterdir())) == 2
    header.write_text(original)
    write(inputs, source)


def test_an_earlier_releases_export_is_kept_beside_the_new_one(inputs, tmp_path):
    path, old = tmp_path / "export_model.py", "# Generated by rbfgrow. It needs only NumPy.\n"
    path.write_text(old)
    with pytest.warns(UserWarning, match="is kept as"):
        write(inputs, path)
    assert (tmp_path / "export_model.py.bak").read_text() == old != path.read_text()
    path.write_text(old + "mine = 1\n")
    with pytest.raises(InputError, match="would replace"):
        write(inputs, path)


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_predictions_are_compressed_as_their_name_says(inputs, tmp_path, suffix, codec):
    for name in ("x.csv", f"x.csv.{suffix}", f"x.csv.{suffix}"):
        write(inputs, tmp_path / name)
    assert codec.decompress((tmp_path / name).read_bytes()) == (tmp_path / "x.csv").read_bytes()


def test_predictions_with_a_column_of_the_users_are_kept(inputs, tmp_path):
    write(inputs, path := tmp_path / "x.csv")
    pd.read_csv(path).assign(remark="fine").to_csv(path, index=False)
    with pytest.raises(InputError, match="would replace"):
        write(inputs, path)


def test_compare_replaces_only_its_own_copy_of_a_log(tmp_path):
    (logs := tmp_path / ".snakemake/log").mkdir(parents=True)
    for run_number in "12":
        (logs / f"{run_number}.log").write_text(run_number)
        copy_log(tmp_path)
        assert (tmp_path / "snakemake.log").read_text() == run_number
    (tmp_path / "snakemake.log").write_text("my notes")
    with pytest.warns(UserWarning, match=r"The log is .*2\.log"):
        copy_log(tmp_path)
    assert (tmp_path / "snakemake.log").read_text() == "my notes"


def test_a_private_file_is_never_readable_while_it_is_written(tmp_path):
    (tmp_path / "a.txt").touch(0o600)
    with atomic_path(tmp_path / "a.txt") as scratch:
        scratch.write_text("secret")
        assert stat.S_IMODE(scratch.stat().st_mode) == 0o600
