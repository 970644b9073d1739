"""Predictions -> tallies for each simulation, model, ambiguous word and meaning."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from jobs.units import map_units
from udfs.storage import read_arrow

OUTCOMES = pa.schema(
    {"slot": pa.int64(), "word": pa.string(), "gold": pa.string()}
    | dict.fromkeys(("correct", "dominant", "fallback"), pa.bool_())
)


def outcomes(spark: SparkSession, predictions: Sequence[Path]) -> DataFrame:
    """A row for each item of each folder of predictions. `slot` is the folder's place in the list."""

    def read(unit: tuple[int, Path]) -> pa.Table:
        table = read_arrow(unit[1])
        return table.append_column("slot", [np.full(len(table), unit[0])])

    shards = [(slot, shard) for slot, folder in enumerate(predictions) for shard in folder.glob("*.arrow")]
    return map_units(spark, read, shards, OUTCOMES)


def tally(items: DataFrame) -> DataFrame:
    return items.groupBy("slot", "word", "gold").agg(
        F.count("*").alias("n"),
        F.count_if("correct").alias("correct"),
        F.count_if("dominant").alias("dominant"),
        F.count_if(F.col("dominant") & F.col("correct")).alias("dominant_correct"),
        F.count_if("fallback").alias("fallback"),
    )
