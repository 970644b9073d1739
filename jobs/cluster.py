"""Checking that a cluster's executors can work for a run."""

from collections.abc import Sequence
from pathlib import Path

from pyspark.sql import SparkSession

from conf.errors import UserError

LIBRARIES = "jobs udfs numpy scipy pyarrow pandas pydantic regex xxhash gensim numba"


def check_executors(spark: SparkSession, scratch: Path, inputs: Sequence[Path]) -> None:
    """Refuses, before any work, a cluster that lacks the code, or does not share --out and the inputs."""
    context = spark.sparkContext
    if str(context.master).partition("[")[0] == "local":
        return
    folder, paths, libraries = str(scratch), list(map(str, inputs)), LIBRARIES.split()
    cure = "--out and all inputs must be on a file system that every node shares."

    def look(number: int) -> str:
        """Uses nothing of this project, which the executor may lack."""
        import socket
        from importlib.util import find_spec

        host = socket.gethostname()
        if missing := [name for name in libraries if find_spec(name) is None]:
            return f"The executors' Python on {host} lacks {', '.join(missing)}. See docs/cluster.md."
        try:
            (Path(folder) / f"seen-{number}").touch()
        except OSError:
            return f"The executor on {host} cannot write to {folder}. {cure}"
        if unseen := [path for path in paths if not Path(path).exists()]:
            return f"The executor on {host} cannot see {unseen[0]}. {cure}"
        return ""

    tasks = 2 * context.defaultParallelism
    if problems := context.parallelize(range(tasks), tasks).map(look).filter(bool).collect():
        raise UserError(problems[0])
    if len(list(scratch.glob("seen-*"))) < tasks:
        raise UserError(f"The executors have a {scratch} of their own. {cure}")
