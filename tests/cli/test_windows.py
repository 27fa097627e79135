"""What Windows lacks, taken away here. No test runs on Windows itself."""

import subprocess
import sys

from support.cli import castings, refusal
from support.workflow import Study

# Other libraries know that this is Linux, so the modules are refused to rbfgrow alone.
WITHOUT_POSIX = """
import builtins, os, signal, warnings

POSIX_MODULES = {"fcntl", "grp", "pwd", "resource", "termios", "snakemake"}
usual_import = builtins.__import__


def windows_import(name, globals=None, *arguments, **keywords):
    if name in POSIX_MODULES and (globals or {}).get("__name__", "").startswith("rbfgrow"):
        raise SystemExit(f"{globals['__name__']} imports {name}")
    return usual_import(name, globals, *arguments, **keywords)


builtins.__import__ = windows_import
del os.fork, os.killpg, os.setsid, os.fchown, os.O_ASYNC, signal.SIGPIPE, signal.alarm
# There, a file opened with no encoding is not UTF-8.
warnings.filterwarnings("error", category=EncodingWarning, module="rbfgrow")

import rbfgrow
from rbfgrow.cli import main

for name in rbfgrow.__all__:
    getattr(rbfgrow, name)
for command in [
    "fit t.csv -t strength --units 2 -o m.nc --plot",
    "predict m.nc t.csv --interval 0.9 -o p.csv",
    "check m.nc t.csv --plot",
    "show m.nc -o effects.png",
    *(f"export m.nc -o model.{suffix}" for suffix in ("c", "onnx", "py", "m", "xlsx")),
    "init folder",
]:
    main(command.split(), standalone_mode=False)
"""


def test_the_estimators_and_the_commands_for_a_table_need_nothing_of_posix(tmp_path):
    castings().to_csv(tmp_path / "t.csv", index=False)
    command = [sys.executable, "-X", "warn_default_encoding", "-c", WITHOUT_POSIX]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "model.xlsx").exists()


def test_compare_names_wsl_before_it_reads_or_writes(tmp_path, monkeypatch):
    import rbfgrow.cli.compare  # noqa: F401  its libraries must load as on Linux

    monkeypatch.setattr(sys, "platform", "win32")
    message = refusal("compare", tmp_path / "absent.csv", "-t", "y", "-o", tmp_path / "study")
    assert "WSL" in message
    assert not (tmp_path / "study").exists()


def test_the_workflow_names_wsl(tmp_path):
    study = Study(tmp_path)
    pretence = "import sys, rbfgrow.study.folder\nsys.platform = 'win32'\n"
    study.write("Snakefile", pretence + (tmp_path / "Snakefile").read_text())
    output = study.run("--dry-run", fails=True).output
    assert "WSL" in output.splitlines()[-1]
    assert "Traceback" not in output
