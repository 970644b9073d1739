"""The commands on machines with other Javas and locales, little memory, a busy CPU or a full disk."""

import json
import os
import resource
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.end_to_end.running import BIN, ROOT, SETTINGS, clean_environment, luigi
from tests.saved_models import word

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces `ulimit -v`")

# On a busy machine the JVM may be slow to answer Py4J's thread that frees Java objects. Here it never does.
STALLED = """
import time
from pathlib import Path
import luigi, psutil
from jobs import session

class Stalled(luigi.Task):
    def complete(self):
        return False

    def run(self):
        spark = session.start(Path("log"))
        print(spark.sparkContext.range(4).sum())
        last = spark.sparkContext._jvm.java.lang.Object()
        for java in psutil.Process().children():
            java.suspend()
        del last
        time.sleep(1.5)
"""

FAILING = """
import ctypes, os, signal
import numpy as np, psutil
from udfs.models.readout import WholeSpace

class Failing(WholeSpace):
    def fit(self, training):
        {fault}
"""
CURE = (
    "Give the run more memory, set `run.partitions = 1` so that one task runs at a time, "
    "or lower the model's `dimensions`."
)


def homonymlab(*arguments, before=(), env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    command = [*before, BIN / "homonymlab", *map(str, arguments)]
    return subprocess.run(command, env=clean_environment(**env or {}), timeout=600, **options)


def simulate(folder, corpus, model="its", settings="", **options):
    (folder / "settings.toml").write_text(SETTINGS + settings)
    flags = ("--corpus", corpus, "--config", "settings.toml", "--models", model)
    return luigi("RunSimulation", *flags, cwd=folder, **options)


def limited(kind, limit):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (limit, limit))}


@pytest.fixture
def java():
    return homonymlab("setup", "--java-home").stdout.strip()


@pytest.fixture
def new_python(tmp_path):
    """That of an environment which borrows this one's libraries, and in which nothing has been set up."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(f"{ROOT}\n{sysconfig.get_path('purelib')}\n")
    return tmp_path / "venv" / "bin" / "python"


def test_a_full_disk_keeps_the_earlier_output(saved, tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    query = ("neighbours", saved("cbow"), word(0), "--output", "out.csv")
    result = homonymlab(*query, cwd=tmp_path, **limited(resource.RLIMIT_FSIZE, 50))
    assert (result.returncode, result.stderr) == (1, "Error: File too large: out.csv.\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_output_may_be_standard_output(saved, tmp_path):
    query = ("neighbours", saved("cbow"), word(0), "--top", 3, "--format", "json", "--output", "/dev/stdout")
    piped = homonymlab(*query).stdout
    assert len(json.loads(piped)) == 3
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open("a") as log:
        homonymlab(*query, stdout=log)
    assert (tmp_path / "log").read_text() == f"earlier\n{piped}"


def test_output_heeds_a_read_only_file_and_needs_no_right_to_its_folder(saved, tmp_path):
    before = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if before and not shutil.which("setpriv"):
        pytest.skip("root may write anywhere, and has no `setpriv` to give that right up")
    query = ("neighbours", saved("cbow"), word(0), "--output", "out.csv")
    (file := tmp_path / "out.csv").write_text("earlier")
    file.chmod(0o444)
    refused = homonymlab(*query, cwd=tmp_path, before=before)
    assert (refused.stderr, file.read_text()) == ("Error: Permission denied: out.csv.\n", "earlier")
    file.chmod(0o644)
    tmp_path.chmod(0o555)
    allowed = homonymlab(*query, cwd=tmp_path, before=before)
    tmp_path.chmod(0o755)
    assert allowed.stderr == "" and file.read_text("utf-8-sig").startswith('"word","cosine"')


def test_a_thread_that_talks_to_the_jvm_as_it_ends_prints_nothing(tmp_path):
    (tmp_path / "stalled.py").write_text(STALLED)
    command = [BIN / "luigi", "--module", "stalled", "Stalled", "--local-scheduler", "--log-level", "WARNING"]
    environment = clean_environment(PYTHONPATH=f"{tmp_path}{os.pathsep}{ROOT}")
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "6\n", "")


@pytest.mark.parametrize(
    "locale",
    [{"LC_ALL": "C"}, pytest.param({"LC_ALL": "", "LANG": "not_INSTALLED.UTF-8"}, marks=pytest.mark.slow)],
)
def test_an_ascii_locale_runs_in_a_folder_with_an_accent(tmp_path, corpus, locale):
    (folder := tmp_path / "José").mkdir()
    (folder / "tmp").mkdir()
    text = shutil.copy(corpus, folder / "données.txt")
    (folder / "modèle.py").write_text("from udfs.models.its import Its\nclass Mine(Its): ...\n")
    settings = '[models.mine]\ntype = "mod\\u00e8le:Mine"'  # a plug-in's file passes through Java
    result = simulate(folder, text, "mine", settings, env=locale | {"TMPDIR": str(folder / "tmp")})
    assert (result.returncode, result.stderr) == (0, "")
    assert (folder / "results" / "latest" / "report.html").exists()
    assert not list(folder.glob("tmp/homonymlab-*"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", "most likely: one of Spark's Python workers was killed"),
        ("np.zeros(2**60, np.uint8)", "an array of 1.00 EiB did not fit"),
        (
            "next(p for p in psutil.Process().parents() if p.name() == 'java').kill()",
            "most likely: Spark's Java process was killed",
        ),
    ],
    ids=["killed worker", "refused array", "killed java"],
)
def test_running_out_of_memory_names_the_cause_and_the_cure(tmp_path, corpus, fault, cause):
    (tmp_path / "failing.py").write_text(FAILING.format(fault=fault))
    result = simulate(tmp_path, corpus, "mine", '[models.mine]\ntype = "failing:Failing"')
    assert result.returncode == 1
    assert "Out of memory" in result.stderr and f"{cause}. {CURE}" in result.stderr
    assert len(result.stderr.splitlines()) <= 2


@pytest.mark.slow
def test_a_crash_is_not_blamed_on_memory(tmp_path, corpus):
    (tmp_path / "failing.py").write_text(FAILING.format(fault="ctypes.string_at(0)"))
    result = simulate(tmp_path, corpus, "mine", '[models.mine]\ntype = "failing:Failing"')
    assert "Segmentation fault" in result.stderr and "Out of memory" not in result.stderr


@linux_only
def test_setup_under_a_memory_limit_does_not_blame_java(tmp_path, new_python, java):
    # A Java that cannot start must not set off the download of another, so there is no installer to import.
    (tmp_path / "rattler.py").write_text("raise SystemExit('it tried to install Java')")
    environment = {"JAVA_HOME": java, "PYTHONPATH": str(tmp_path), "OPENBLAS_NUM_THREADS": "1"}
    limit = limited(resource.RLIMIT_AS, 2**30)
    result = homonymlab("setup", before=[new_python], cwd=tmp_path, env=environment, **limit)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: Out of memory: Java cannot start within this process's limit.")


@linux_only
@pytest.mark.slow
@pytest.mark.parametrize(("gigabytes", "enough"), [(2.25, False), (8, True)])
def test_the_memory_that_java_asks_for_is_enough(tmp_path, corpus, gigabytes, enough):
    few_threads = {"OPENBLAS_NUM_THREADS": "1", "SLURM_CPUS_PER_TASK": "2", "MALLOC_ARENA_MAX": "2"}
    result = simulate(
        tmp_path, corpus, env=few_threads, **limited(resource.RLIMIT_AS, int(gigabytes * 2**30))
    )
    if enough:
        assert (result.returncode, result.stderr) == (0, "")
    else:
        assert "Java cannot start" in result.stderr and "to 8 GB or more" in result.stderr
    assert not list(tmp_path.glob("hs_err*"))


def test_without_java_the_cure_is_one_line(tmp_path, new_python):
    nowhere = {"JAVA_HOME": str(tmp_path), "PATH": str(tmp_path)}
    result = luigi("RunSimulation", before=[new_python], cwd=tmp_path, env=nowhere)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert line.endswith("but there is none in JAVA_HOME or on the PATH. Run `homonymlab setup`.")


@pytest.mark.slow
def test_a_java_with_no_base_class_archive_is_set_up_once_and_runs(tmp_path, corpus, new_python, java):
    options = {"before": [new_python], "env": {"JAVA_HOME": java, "JAVA_TOOL_OPTIONS": "-Xshare:off"}}
    first, second = homonymlab("setup", **options), homonymlab("setup", **options)
    assert (first.returncode, first.stderr) == (0, "")
    assert (second.returncode, second.stdout) == (0, "")
    result = simulate(tmp_path, corpus, **options)
    assert (result.returncode, result.stderr) == (0, "")
