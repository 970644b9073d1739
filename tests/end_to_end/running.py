"""Reading a run's results, and running the real command as a process of its own."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyarrow.parquet as pq

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
TABLES = ("pairs", "predictions", "scores", "retention", "summary", "tests")

SETTINGS = """
[pairs]
count = 8

[models.cbow]
dimensions = 16
sample = 0
epochs = 8
"""

# A space whose training on rewritten text waits while the file `gate` is there, and says that it waits.
GATED = """
import os, time
from pathlib import Path
from udfs.models.spaces.word2vec import Cbow

class Gated(Cbow):
    gate: str

    def fit(self, training):
        while "_" in training.vocabulary.words[-1] and Path(self.gate).exists():
            Path(f"{self.gate}-{os.getpid()}").touch()
            time.sleep(0.05)
        return super().fit(training)
"""


def table(folder, name):
    return pq.read_table(Path(getattr(folder, "folder", folder)) / f"{name}.parquet")


def tables(folder):
    return {name: table(folder, name) for name in TABLES}


def steps(command):
    """The kinds of step that had work to do. The command's own work is "report"."""
    done = {step.task_family for step in command.build.steps.values() if step.outcome}
    return done | {"report"} if command.outcome else done


def cached(command, kind):
    return {path.name for path in command.inputs.store.cache.glob(f"{kind}/*")}


def gated_settings(folder):
    (folder / "gated.py").write_text(GATED)
    model = f'[models.gated]\ntype = "gated:Gated"\ndimensions = 16\nepochs = 2\ngate = "{folder / "gate"}"\n'
    (folder / "gated.toml").write_text(SETTINGS + model)
    return folder / "gated.toml"


def waiting_workers(folder):
    return [int(path.name.split("-")[1]) for path in folder.glob("gate-*")]


def clean_environment(**more):
    """Without what this process's own Spark session has put there."""
    return {k: v for k, v in os.environ.items() if not k.startswith(("SPARK_", "PYSPARK_"))} | more


def start(*arguments, before=(), env=None, **options):
    command = [*before, BIN / "luigi", "--module", "pipeline", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return psutil.Popen(command, env=clean_environment(**env or {}), **pipes, **options)


def finish(process):
    stdout, stderr = process.communicate(timeout=600)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def luigi(*arguments, **options):
    return finish(start(*arguments, **options))


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return found


def alive(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if running(process)]
