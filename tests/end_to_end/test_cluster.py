"""A standalone master and two workers on loopback, whose Python has the libraries but not this project."""

import os
import shlex
import socket
import subprocess
import sys
import sysconfig
import zipfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pyspark
import pytest

from jobs.machine import java_home
from tests.end_to_end.running import (
    BIN,
    ROOT,
    clean_environment,
    finish,
    gated_settings,
    tables,
    wait_until,
    waiting_workers,
)

SPARK = {"SPARK_HOME": str(Path(pyspark.__file__).parent), "SPARK_LOCAL_IP": "127.0.0.1"}
QUICK = "-XX:TieredStopAtLevel=1"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def stop(processes):
    for process in [child for parent in processes for child in parent.children(recursive=True)] + processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(processes)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("cluster"), free_port()
    python = folder / "bin" / "python"
    python.parent.mkdir()
    # -S leaves out the .pth files through which this project is installed.
    libraries = sysconfig.get_path("purelib")
    python.write_text(
        f'#!/bin/sh\nPYTHONPATH="${{PYTHONPATH:-/none}}:{libraries}" exec "{sys.executable}" -SP "$@"\n'
    )
    python.chmod(0o755)
    assert subprocess.run([python, "-c", "import numpy"]).returncode == 0
    assert subprocess.run([python, "-c", "import udfs"], env={}, capture_output=True).returncode == 1

    options = f"{QUICK} -Dspark.master.rest.enabled=false"
    env = clean_environment(**SPARK, JAVA_HOME=str(java_home()), SPARK_DAEMON_JAVA_OPTS=options)
    env.pop("PYTHONPATH", None)

    def daemon(name, kind, *arguments):
        command = [
            f"{SPARK['SPARK_HOME']}/bin/spark-class",
            f"org.apache.spark.deploy.{kind}",
            "--host",
            "127.0.0.1",
        ]
        with (folder / f"{name}.log").open("w") as log:
            return psutil.Popen(
                [*command, "--webui-port", "0", *arguments], env=env, stdout=log, stderr=log, cwd=folder
            )

    master, daemons = f"spark://127.0.0.1:{port}", [daemon("master", "master.Master", "--port", str(port))]
    try:
        wait_until(lambda: listening(port))
        for name in ("one", "two"):
            daemons.append(
                daemon(name, "worker.Worker", "--cores", "1", "--memory", "1g", "--work-dir", name, master)
            )
        wait_until(lambda: (folder / "master.log").read_text().count("Registering worker") == 2)
        yield SimpleNamespace(master=master, python=python, folder=folder)
    finally:
        stop(daemons)


def submit(cluster, *arguments, spark_arguments="", **variables):
    settings = [
        "spark.driver.host=127.0.0.1",
        "spark.ui.enabled=false",
        f"spark.executor.extraJavaOptions={QUICK}",
    ]
    variables = {
        "VENV": os.path.relpath(BIN.parent, ROOT),
        "MASTER": cluster.master,
        "ARGS": shlex.join(map(str, arguments)),
        "SPARK_ARGS": " ".join(f"--conf {setting}" for setting in settings)
        + f" --driver-java-options {QUICK} {spark_arguments}",
    } | variables
    command = [
        "make",
        "--no-print-directory",
        "submit",
        *(f"{name}={value}" for name, value in variables.items()),
    ]
    env = clean_environment(**SPARK, PYSPARK_PYTHON=str(cluster.python))
    return psutil.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_cluster_that_loses_an_executor_gives_the_tables_of_a_local_run(cluster, run, corpus, tmp_path):
    flags = {"sims": 2, "corpus": corpus, "config": gated_settings(tmp_path), "models": "gated,its,ridge"}
    (tmp_path / "gate").touch()
    arguments = [part for flag, value in flags.items() for part in (f"--{flag}", value)]
    driver = submit(
        cluster, "RunStudy", *arguments, "--out", tmp_path / "out", spark_arguments="--name given-name"
    )
    wait_until(lambda: waiting_workers(tmp_path) or driver.poll() is not None)
    for pid in waiting_workers(tmp_path)[:1]:
        next(parent for parent in psutil.Process(pid).parents() if parent.name() == "java").kill()
    (tmp_path / "gate").unlink()
    result = finish(driver)
    assert result.returncode == 0, result.stdout + result.stderr
    assert cluster.master in result.stdout
    assert "Lost executor" in result.stderr
    assert "Registering app given-name" in (cluster.folder / "master.log").read_text()
    assert all(list((cluster.folder / worker).glob("app-*/*/homonymlab.zip")) for worker in ("one", "two"))
    assert tables(tmp_path / "out" / "latest") == tables(run("RunStudy", **flags, out=tmp_path / "local"))


def test_the_exit_code_is_passed_on(cluster):
    result = finish(submit(cluster, "RunStudy", "--out", "s3://bucket/results"))
    assert result.returncode != 0
    assert "not a URI" in result.stdout


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="it needs Linux's /proc")
def test_a_folder_that_executors_do_not_share_is_refused_before_any_work(cluster, corpus, tmp_path):
    # To each process, /proc/self/cwd is its own working folder.
    out = Path("/proc/self/cwd", os.path.relpath(tmp_path / "out", ROOT))
    result = finish(submit(cluster, "RunSimulation", "--corpus", corpus, "--out", out))
    assert result.returncode != 0
    assert "a file system that every node shares" in result.stdout
    assert "TokenizeCorpus" not in result.stdout


@pytest.mark.slow
def test_a_packed_environment_reaches_the_executors(cluster, corpus, tmp_path):
    with zipfile.ZipFile(tmp_path / "environment.zip", "w") as packed:
        packed.write(cluster.python, "bin/python")
    arguments = (
        "--corpus",
        corpus,
        "--config",
        gated_settings(tmp_path),
        "--models",
        "its",
        "--out",
        tmp_path / "out",
    )
    result = finish(submit(cluster, "RunSimulation", *arguments, PACKED_ENV=tmp_path / "environment.zip"))
    assert result.returncode == 0, result.stdout + result.stderr
    assert list(cluster.folder.glob("*/app-*/*/environment/bin/python"))
