"""Starts Java's virtual machine (JVM) quickly for an embedded Spark, and ends it with this process."""

import atexit
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pyspark
import xxhash

from conf.errors import check_java_had_memory
from jobs import machine

SPARK_HOME = Path(pyspark.__file__).parent  # another Spark's jars would not fit this pyspark
SPARK_CONF = machine.INSTALLED / "conf"  # on the class path, where an archive allows only an empty folder
RECORD_CLASSES = "HOMONYMLAB_RECORD_CLASSES"  # names the class archive that this process's JVM is to write
# The JVM only schedules and shuffles a little, so a quick start matters more than its peak speed.
OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:+ErrorFileToStderr")


def class_archive(java: Path) -> Path:
    """The file of Spark's classes as this Java has loaded them once before, which it maps to start sooner."""
    built_for = f"{java} {(java / 'bin' / 'java').stat().st_mtime} {pyspark.__version__}"
    return machine.INSTALLED / f"spark-{xxhash.xxh3_64_hexdigest(built_for.encode())}.jsa"


@contextmanager
def launching(log: Path) -> Iterator[dict[str, str]]:
    """Gives Spark's settings for the JVM. One that starts in this block writes its messages to `log`."""
    java, temporary = machine.java_home(), Path(tempfile.mkdtemp(prefix="homonymlab-"))
    atexit.register(_end, temporary)
    for meant_for_another_spark in ("PYSPARK_SUBMIT_ARGS", "SPARK_REMOTE", "SPARK_API_MODE"):
        os.environ.pop(meant_for_another_spark, None)
    users_locale = os.environ.get("LC_ALL", "")
    os.environ |= {
        "JAVA_HOME": str(java),
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_CONF_DIR": str(SPARK_CONF),
        "SPARK_LAUNCHER_OPTS": " ".join(OPTIONS),
        "LC_ALL": machine.java_locale(),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    try:
        with _output_to(log):
            yield _settings(java, temporary)
    except Exception:
        check_java_had_memory(log.read_text(errors="replace"))
        raise
    finally:
        os.environ["LC_ALL"] = users_locale


def expect_end(context: pyspark.SparkContext) -> None:
    """Two threads that we cannot stop in time talk to the JVM. Its end is no error for them to print."""
    # Py4J's thread frees Java objects, and logs a lost connection. Other callers get an exception anyway.
    logging.getLogger().addFilter(lambda record: Path(record.pathname).parent.name != "py4j")
    context._accumulatorServer.handle_error = lambda *request: None  # type: ignore[method-assign]


def _settings(java: Path, temporary: Path) -> dict[str, str]:
    options = [*OPTIONS, f"-Djava.io.tmpdir={temporary}"]
    if RECORD_CLASSES in os.environ:
        options.append(f"-XX:ArchiveClassesAtExit={os.environ[RECORD_CLASSES]}")
    elif class_archive(java).exists() and class_archive(java).stat().st_size:
        options.append(f"-XX:SharedArchiveFile={class_archive(java)}")
    # Spark lists SLF4J's jar first and then again, and Java 21's archive needs such repeats to come last.
    jars = sorted(SPARK_HOME.glob("jars/*.jar"), key=lambda jar: ("slf4j-api" not in jar.name, jar))
    return {
        "spark.driver.memory": f"{machine.heap_megabytes()}m",
        "spark.driver.extraJavaOptions": " ".join(f'"{option}"' for option in options),
        "spark.driver.extraClassPath": os.pathsep.join(map(str, jars)),
    }


def _end(temporary: Path) -> None:
    """Ends the JVM, all of whose files are in `temporary`, and its Python workers, so that none is left."""
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if any(str(temporary) in argument for argument in child.cmdline()):
                child.suspend()
                for worker in child.children(recursive=True):
                    with suppress(psutil.Error):
                        worker.kill()
                if RECORD_CLASSES in os.environ:
                    child.terminate()  # it writes the archive as it exits
                    child.resume()
                else:
                    child.kill()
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
