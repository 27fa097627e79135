"""A tiny study in a folder of its own, run by the real Snakemake."""

import copy
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import xarray as xr
import yaml
from support.doc_commands import ROOT

import rbfgrow
from rbfgrow.cli.init import create_folder
from rbfgrow.datasets.splits import learner_seed

TIMINGS = ["fit_seconds", "refit_seconds", "predict_seconds"]
TIMEOUT_SECONDS = 600

# Importing scikit-learn is most of a small job's time, so this estimator only imitates its API.
TOY_MODULE = '''
import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np


class Toy:
    """A straight line plus seeded noise, with a `fault` at one `bad_state` or at all."""

    def __init__(self, gain=1.0, bad_state=None, fault=None, random_state=None):
        self.gain, self.bad_state, self.fault = gain, bad_state, fault
        self.random_state = random_state

    def get_params(self):
        names = "gain", "bad_state", "fault", "random_state"
        return {name: getattr(self, name) for name in names}

    def set_params(self, **params):
        vars(self).update(params)
        return self

    def __sklearn_tags__(self):
        targets = SimpleNamespace(multi_output=True)
        return SimpleNamespace(estimator_type="regressor", target_tags=targets)

    def fit(self, X, y):
        rng = np.random.default_rng(self.random_state)
        self.coef_ = self.gain * np.linalg.lstsq(X, y)[0] + rng.normal(0, 0.01, X.shape[1])
        self.ballast_ = rng.random(20_000)
        if self.fault and self.bad_state in (None, self.random_state):
            getattr(self, self.fault)()
        return self

    def predict(self, X):
        return X @ self.coef_

    def raises(self):
        raise FloatingPointError("the toy broke")

    def diverges(self):
        self.coef_ *= np.nan

    def hangs(self):
        if "TOY_HANGS" in os.environ:
            Path("pid").write_text(str(os.getpid()))
            Path("pid").rename("hanging")
            sum(range(10**13))  # a call into C that neither returns nor lets a thread run

    def draws_globally(self):
        self.coef_ += np.random.normal(0, 0.01)

    def starts_workers(self):
        import joblib

        joblib.Parallel(2)(joblib.delayed(abs)(number) for number in range(2))

    def dies(self):
        os.kill(os.getpid(), 9)

    def tells(self):
        facts = {"python": sys.executable, "warm": "sklearn" in sys.modules, "numpy": np.__file__}
        Path("told.json").write_text(json.dumps(facts))

    def fails_once(self):
        if not Path("failed").exists():
            Path("failed").touch()
            self.raises()
'''


def copy_workflow(folder):
    """What a clone has of the workflow, without the published results."""
    for part in "workflow", "config", "profiles", "envs", "data/printed":
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "Snakefile", folder)


def toy(fault=None, on=None):
    """The config entry of a toy that has a fault always, or `on` one (data set, seed)."""
    return {
        "estimator": "toy.Toy",
        "params": {"fault": fault, "bad_state": learner_seed(*on) if on else None},
    }


def tiny(algorithms, datasets=("sine",), seeds=2, seeds_per_job=30):
    """The config of a study of these algorithms, which are entries by name."""
    study = {"name": "tiny", "datasets": list(datasets), "algorithms": list(algorithms)}
    return {
        "seeds_per_job": seeds_per_job,
        "algorithms": algorithms,
        "study": study | {"seeds": seeds, "first_seed": 1000},
    }


@dataclass(frozen=True)
class Run:
    """A finished Snakemake process; `output` holds both of its streams, and `log` its full log."""

    status: int
    output: str
    log: str

    @property
    def jobs(self):
        """How many jobs of each rule were started, or would be in a dry run."""
        return Counter(re.findall(r"^\s*(?:local)?rule ([\w-]+):$", self.log, re.MULTILINE))

    @property
    def trials(self):
        """The trial jobs among them, each as 'data set/algorithm/first seed-last seed'."""
        pattern = r"^\s*output: results/[^/]+/trials/[^/]+/(\S+)\.[0-9a-f]{16}\.npz$"
        return set(re.findall(pattern, self.log, re.MULTILINE))


class Study:
    """A folder as `rbfgrow init` leaves it, with `config` in study.yaml and toy.py beside it.

    With `private_package`, runs use a copy of rbfgrow in site/, which a test may edit.
    """

    def __init__(
        self, folder, config=None, *, private_package=False, warm=False, make_folder=create_folder
    ):
        self.folder = Path(folder)
        self.config = config
        # A warm process would import scikit-learn, which the toy does without.
        self.environment = {"XDG_CACHE_HOME": str(self.folder / ".cache")}
        self.environment["RBFGROW_COLD_START"] = "" if warm else "1"
        make_folder(self.folder)
        self.write("toy.py", TOY_MODULE)
        if private_package:
            package = shutil.copytree(Path(rbfgrow.__file__).parent, self.folder / "site/rbfgrow")
            copy_workflow(package / "_workflow")
            self.environment["PYTHONPATH"] = str(self.folder / "site")

    def copy_to(self, folder):
        """The same study in another folder, with all that it has made."""
        shutil.copytree(self.folder, folder)
        other = copy.deepcopy(self)
        other.folder = Path(folder)
        other.environment = {
            name: value.replace(str(self.folder), str(folder))
            for name, value in self.environment.items()
        }
        return other

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def append(self, name, text):
        self.write(name, (self.folder / name).read_text(encoding="utf-8") + text)

    def write_table(self, name, n_rows=40):
        """A CSV file with the inputs a and b, and the target y."""
        a, b = np.random.default_rng(0).uniform(-1, 1, (2, n_rows))
        rows = (f"{u:.4f},{v:.4f},{np.sin(2 * u) + v:.4f}\n" for u, v in zip(a, b, strict=True))
        self.write(name, "a,b,y\n" + "".join(rows))

    def start(self, *arguments, cores=1, prefix=(), environment=None, **popen):
        """Start Snakemake, after the command `prefix`, with the config as it is now."""
        command = [*prefix, sys.executable, "-P", "-m", "snakemake", *arguments, "--nocolor"]
        if cores:
            command += ["--cores", cores]
        if self.config is not None:
            self.write("study.yaml", yaml.safe_dump(self.config, sort_keys=False))
            command += ["--configfile", "study.yaml"]
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env=os.environ | self.environment | (environment or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **popen,
        )

    def run(self, *arguments, fails=False, timeout=TIMEOUT_SECONDS, **options):
        """Run Snakemake to its end, which must be a success unless it `fails`."""
        earlier = set(self.folder.glob(".snakemake/log/*"))
        with self.start(*arguments, **options) as process:
            try:
                output = process.communicate(timeout=timeout)[0]
            finally:
                process.kill()
        assert bool(process.returncode) == fails, output
        logs = set(self.folder.glob(".snakemake/log/*")) - earlier  # a dry run writes none
        return Run(process.returncode, output, "".join(map(Path.read_text, logs)) or output)

    @contextmanager
    def hanging(self, *arguments, **options):
        """Run until a toy hangs. Yield Snakemake's process, that job's, and all that it started."""
        options["environment"] = {"TOY_HANGS": "1"} | options.get("environment", {})
        # A shell that put the tests in the background left Ctrl-C ignored.
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        with self.start(*arguments, start_new_session=True, **options) as snakemake:
            family = []
            try:
                marker = self.folder / "hanging"
                wait_until(lambda: marker.exists() or snakemake.poll() is not None)
                assert marker.exists(), snakemake.stdout.read()
                family = psutil.Process(snakemake.pid).children(recursive=True)
                job = psutil.Process(int(marker.read_text()))
                marker.unlink()
                yield snakemake, job, family
            finally:
                for process in [snakemake, *family]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()

    @property
    def results(self):
        return self.folder / "results" / (self.config["study"]["name"] if self.config else "quick")

    def cube(self, experiment="comparison"):
        return xr.load_dataset(self.results / "cubes" / f"{experiment}.nc")

    def trial_files(self):
        return sorted(self.results.glob("trials/*/*/*/[0-9]*.npz"))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_same_numbers(cube, other):
    """Everything but the timings is equal to the last bit."""
    assert np.isfinite(cube.test_rmse).any()
    xr.testing.assert_equal(cube.drop_vars(TIMINGS), other.drop_vars(TIMINGS))
