"""Runs a plain function over units of work, such as blocks or models, as a Spark job."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from conf.errors import Failure

Unit = TypeVar("Unit")

PARTITIONS = "homonymlab.partitions"


def use_partitions(spark: SparkSession, partitions: int) -> None:
    """Fixes the number of tasks a job. 0 fits it to the cores and the work."""
    spark.conf.set(PARTITIONS, partitions)
    spark.conf.set("spark.sql.shuffle.partitions", partitions or spark.sparkContext.defaultParallelism)


def map_units(
    spark: SparkSession,
    function: Callable[[Unit], pa.Table],
    units: Sequence[Unit],
    schema: pa.Schema,
    heavy: bool = False,
) -> DataFrame:
    """The rows, with `schema`, that `function` gives for all units. A `heavy` unit has a task of its own."""

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for number in batch.column(0).to_pylist():
                with reported():
                    table = function(units[number])
                yield from table.select(schema.names).cast(schema).to_batches()

    light = spark.sparkContext.defaultParallelism * (1 if len(units) < 100 else 8)
    tasks = int(spark.conf.get(PARTITIONS, "0") or 0) or (len(units) if heavy else light)
    numbers = spark.range(len(units), numPartitions=max(1, min(tasks, len(units))))
    return numbers.mapInArrow(run, from_arrow_schema(schema))


def run_units(
    spark: SparkSession, function: Callable[[Unit], None], units: Sequence[Unit], heavy: bool = False
) -> float:
    """Runs a function that writes its own output, and returns the task time. Spark may run it twice."""

    def timed(unit: Unit) -> pa.Table:
        start = time.perf_counter()
        function(unit)
        return pa.table({"seconds": [time.perf_counter() - start]})

    if not units:
        return 0
    times = map_units(spark, timed, units, pa.schema({"seconds": pa.float64()}), heavy)
    return float(sum(row.seconds for row in times.collect()))


@contextmanager
def reported() -> Iterator[None]:
    """Sends an executor's failure to the driver in the words that the user is to see."""
    try:
        yield
    except Exception as error:
        raise Failure.of(error).for_driver() from error
