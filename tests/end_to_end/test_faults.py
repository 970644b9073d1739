"""A run that is killed, raced or starved loses nothing, and the same command then gives the right tables."""

import os
import resource
import shutil
import signal
import subprocess
from types import SimpleNamespace

import pytest

from tests.end_to_end.running import (
    BIN,
    alive,
    finish,
    gated_settings,
    luigi,
    start,
    tables,
    wait_until,
    waiting_workers,
)

STEPS = [
    "StartSpark",
    "TokenizeCorpus",
    "SamplePairs",
    "FindTrials",
    "FitModels",
    "ScoreItems",
    "MeasureRetention",
    "Aggregate",
    "RunStudy",
]


@pytest.fixture(scope="module")
def study(corpus, tmp_path_factory):
    """A command, and what it gives when nothing disturbs it."""
    folder = tmp_path_factory.mktemp("faults")
    command = [
        "RunStudy",
        "--sims",
        2,
        "--corpus",
        corpus,
        "--config",
        gated_settings(folder),
        "--models",
        "gated,its",
    ]
    result = luigi(*command, cwd=folder)
    assert (result.returncode, result.stderr) == (0, "")
    return SimpleNamespace(
        folder=folder, command=command, output=result.stdout, tables=tables(folder / "results" / "latest")
    )


@pytest.fixture
def gate(study):
    (study.folder / "gate").touch()
    yield study.folder / "gate"
    for path in study.folder.glob("gate*"):
        if path.suffix == "":
            path.unlink()


def resumes(study, folder):
    result = luigi(*study.command, cwd=folder)
    assert (result.returncode, result.stderr) == (0, "")
    assert tables(folder / "results" / "latest") == study.tables
    assert not list(folder.glob("results/cache/scratch/*"))
    return result.stdout


def test_a_run_prints_its_steps_and_a_finished_one_prints_again_without_java(study):
    lines = [line for line in study.output.splitlines() if not line.endswith(("parts", "..."))]
    assert [line.split()[0] for line in lines[: len(STEPS)]] == STEPS
    assert "[cds" not in next(study.folder.glob("results/logs/*")).read_text()  # the class archive fits
    again = luigi(
        *study.command, cwd=study.folder, env={"JAVA_HOME": "/nowhere", "PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert again.stdout.splitlines() == lines[len(STEPS) :]
    imported = {line.rpartition("|")[2].strip() for line in again.stderr.splitlines()}
    assert "luigi" in imported
    assert not imported & {"pyspark", "gensim", "numba", "matplotlib", "pandas", "sklearn", "torch"}


def test_kill_9_in_training_keeps_the_models_already_trained(study, gate, tmp_path):
    driver = start(*study.command, cwd=tmp_path)
    wait_until(
        lambda: waiting_workers(study.folder) and list(tmp_path.glob("results/cache/models/*/contexts.npy"))
    )
    spark = driver.children(recursive=True)
    driver.kill()
    wait_until(lambda: not alive(spark), seconds=60)
    (trained,) = tmp_path.glob("results/cache/models/*/contexts.npy")
    written = trained.stat().st_mtime_ns
    assert list(tmp_path.glob("results/cache/scratch/*"))
    gate.unlink()
    output = resumes(study, tmp_path)
    assert trained.stat().st_mtime_ns == written
    assert "FitModels" in output
    assert "TokenizeCorpus" not in output


@pytest.mark.slow
@pytest.mark.parametrize("step", STEPS[1:])
def test_kill_9_in_any_step_resumes(study, tmp_path, step):
    driver = start(*study.command, cwd=tmp_path)
    while not driver.stdout.readline().startswith(STEPS[STEPS.index(step) - 1]):
        assert driver.poll() is None
    spark = driver.children(recursive=True)
    driver.kill()
    assert not (tmp_path / "results" / "runs").exists()
    resumes(study, tmp_path)  # at once, while the orphaned JVM may still be at work
    wait_until(lambda: not alive(spark), seconds=60)


def test_ctrl_c_leaves_no_jvm_and_no_debris(study, gate, tmp_path):
    driver = start(*study.command, cwd=tmp_path, start_new_session=True)
    wait_until(lambda: waiting_workers(study.folder))
    spark = driver.children(recursive=True)
    assert any(process.name() == "java" for process in spark)
    os.killpg(driver.pid, signal.SIGINT)
    result = finish(driver)
    assert (result.returncode, result.stderr) == (130, "Interrupted. The same command resumes from here.\n")
    wait_until(lambda: not alive(spark), seconds=2)
    assert not list(tmp_path.glob("results/cache/scratch/*"))


@pytest.mark.slow
def test_two_runs_at_once_in_one_folder_both_finish(study, gate, tmp_path):
    drivers = [start(*study.command, cwd=tmp_path) for _ in range(2)]
    wait_until(
        lambda: all(
            {child.pid for child in d.children(recursive=True)} & {*waiting_workers(study.folder)}
            for d in drivers
        )
    )
    pruning = subprocess.run([BIN / "homonymlab", "clean"], cwd=tmp_path, capture_output=True, text=True)
    gate.unlink()
    assert "2 run(s) are using" in pruning.stderr
    assert [(result.returncode, result.stderr) for result in map(finish, drivers)] == [(0, "")] * 2
    assert len(list(tmp_path.glob("results/runs/*"))) == 1
    resumes(study, tmp_path)


@pytest.mark.slow
def test_a_disk_that_takes_no_more_is_named(study, tmp_path):
    result = luigi(
        *study.command,
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2),
    )
    assert result.returncode == 1
    assert "Free some space" in result.stderr
    assert len(result.stderr.splitlines()) == 1
    resumes(study, tmp_path)


def test_a_read_only_folder_is_named_and_still_shows_its_results(study, tmp_path):
    out = shutil.copytree(study.folder / "results", tmp_path / "results", symlinks=True)
    subprocess.run(["chmod", "-R", "a-w", out], check=True)
    # Root may write anywhere, unless it gives that right up.
    before = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    shown = luigi(*study.command, cwd=tmp_path, before=before)
    refused = luigi(*study.command, "--sims", 3, cwd=tmp_path, before=before)
    subprocess.run(["chmod", "-R", "u+w", out], check=True)
    assert (shown.returncode, refused.returncode) == (0, 1)
    assert "accuracy" in shown.stdout
    assert "choose an --out that you can write to" in refused.stderr
    assert len(refused.stderr.splitlines()) == 1


def test_pruning_the_cache_leaves_the_results(study, tmp_path):
    out = shutil.copytree(study.folder / "results", tmp_path / "results", symlinks=True)
    subprocess.run([BIN / "homonymlab", "clean"], cwd=tmp_path, check=True)
    assert not list(out.glob("cache/*/*"))
    assert tables(out / "latest") == study.tables
