"""The one Spark session of a process: embedded, or the one that spark-submit has prepared."""

import atexit
import os
import shutil
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from jobs import machine

# One BLAS thread a task keeps sums in one order, and a safe path keeps a user's jobs.py from hiding ours.
WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONSAFEPATH": "1",
    # glibc would hand each large array back to the kernel, and fault its pages in again for the next one.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20),
}
DEFAULTS = {
    "spark.app.name": "homonymlab",
    "spark.sql.adaptive.enabled": "false",  # it would coalesce the few, heavy groups into one task
    "spark.sql.codegen.wholeStage": "false",  # compiling takes longer than these small plans run
    "spark.sql.execution.arrow.maxRecordsPerBatch": "100000",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}
EMBEDDED = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.maxResultSize": "0",
    "spark.network.timeout": "7d",  # a laptop that wakes from sleep has not lost its executor
}
# The JVM only schedules and shuffles a little, so a quick start matters more than its peak speed.
JVM_OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")


def start(log: Path) -> SparkSession:
    """The session, started if there is none. An embedded JVM writes its messages to `log`."""
    if running := SparkSession.getActiveSession():
        return running
    settings = DEFAULTS | {f"spark.executorEnv.{name}": value for name, value in WORKER_ENVIRONMENT.items()}
    on_interrupt = signal.getsignal(signal.SIGINT)
    with warnings.catch_warnings(action="ignore"):
        spark = _join(settings) if "PYSPARK_GATEWAY_PORT" in os.environ else _embed(settings, log)
    if (
        threading.current_thread() is threading.main_thread()
        and on_interrupt is not signal.default_int_handler
    ):
        signal.signal(signal.SIGINT, on_interrupt)  # Spark has put its own handler in the place of ours
    return spark


def progress() -> tuple[int, int]:
    """The tasks done, and the tasks in all, of the stages that are running."""
    with suppress(Exception):  # the session is starting or ending
        tracker = SparkContext._active_spark_context.statusTracker()  # type: ignore[union-attr]
        stages = [stage for number in tracker.getActiveStageIds() if (stage := tracker.getStageInfo(number))]
        return sum(stage.numCompletedTasks for stage in stages), sum(stage.numTasks for stage in stages)
    return 0, 0


def _join(settings: dict[str, str]) -> SparkSession:
    """Under spark-submit, whose master and settings win over ours."""
    SparkContext._ensure_initialized()
    conf = SparkConf()
    for key, value in (settings | {"spark.log.level": "ERROR"}).items():
        conf.setIfMissing(key, value)
    spark: SparkSession = SparkSession.builder.config(conf=conf).getOrCreate()
    return spark


def _embed(settings: dict[str, str], log: Path) -> SparkSession:
    java, temporary = machine.java_home(), Path(tempfile.mkdtemp(prefix="homonymlab-"))
    recording = os.environ.get(machine.RECORD_CLASSES)
    archive = machine.class_archive(java)
    classes = f"-XX:ArchiveClassesAtExit={recording}" if recording else f"-XX:SharedArchiveFile={archive}"
    options = [
        *JVM_OPTIONS,
        f"-Djava.io.tmpdir={temporary}",
        *[classes] * bool(recording or archive.exists()),
    ]
    for meant_for_another_spark in ("PYSPARK_SUBMIT_ARGS", "SPARK_REMOTE", "SPARK_API_MODE"):
        os.environ.pop(meant_for_another_spark, None)
    os.environ |= {
        "JAVA_HOME": str(java),
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": str(Path(pyspark.__file__).parent),  # another Spark's jars would not fit this pyspark
        "SPARK_CONF_DIR": str(machine.SPARK_CONF),
        "SPARK_LAUNCHER_OPTS": " ".join(JVM_OPTIONS),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    settings = settings | EMBEDDED
    settings["spark.master"] = f"local[{machine.allocated_cores() or '*'}]"
    settings["spark.driver.memory"] = f"{machine.heap_megabytes()}m"
    settings["spark.driver.extraJavaOptions"] = " ".join(f'"{option}"' for option in options)
    # Spark lists SLF4J's jar first and then again, and Java 21's archive needs such repeats to come last.
    jars = sorted(
        Path(pyspark.__file__).parent.glob("jars/*.jar"), key=lambda jar: ("slf4j-api" not in jar.name, jar)
    )
    settings["spark.driver.extraClassPath"] = os.pathsep.join(map(str, jars))
    atexit.register(_end, temporary, gently=bool(recording))
    with _output_to(log):
        spark: SparkSession = SparkSession.builder.config(map=dict(settings)).getOrCreate()
    # This server prints a traceback when the JVM ends before it does.
    spark.sparkContext._accumulatorServer.handle_error = lambda *request: None  # type: ignore[method-assign]
    return spark


def _end(temporary: Path, gently: bool) -> None:
    """Ends the JVM and its Python workers before this process ends, so that none is left behind.

    All that the JVM writes is in `temporary`, so only one that is recording its classes needs to exit itself.
    """
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if any(str(temporary) in argument for argument in child.cmdline()):
                child.suspend()
                for worker in child.children(recursive=True):
                    with suppress(psutil.Error):
                        worker.kill()
                child.terminate() if gently else child.kill()
                child.resume()
                child.wait()
    shutil.rmtree(temporary, ignore_errors=True)


@contextmanager
def _output_to(log: Path) -> Iterator[None]:
    """Points standard output and error at `log`, so that a process started here inherits that."""
    sys.stdout.flush()
    kept = {number: os.dup(number) for number in (1, 2)}
    with log.open("ab") as file:
        for number in kept:
            os.dup2(file.fileno(), number)
    try:
        yield
    finally:
        for number, original in kept.items():
            os.dup2(original, number)
            os.close(original)
