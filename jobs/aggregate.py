"""Shards of predictions -> tallies for each ambiguous word and meaning, and one file of all predictions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from jobs.units import map_units, run_units
from udfs.experiment.decisions import read_predictions
from udfs.experiment.layout import Layout
from udfs.store.artefacts import Artefact

OUTCOMES = pa.schema(
    {"source": pa.int64(), "word": pa.string(), "gold": pa.string()}
    | dict.fromkeys(("correct", "dominant", "fallback"), pa.bool_())
)


class Predictions(NamedTuple):
    """One model's predictions on one set of trials, and any further columns for each ambiguous word."""

    artefact: Artefact
    model: str
    labels: pa.Table | None = None


def tally(spark: SparkSession, sources: Sequence[Predictions], unit: str) -> DataFrame:
    """Counts of the items of each meaning. `source` is a place in `sources`, and `unit` names the word."""

    def read(number: int) -> pa.Table:
        shards = [
            shard.select(OUTCOMES.names[1:]) for shard in read_predictions(sources[number].artefact.local())
        ]
        table = pa.concat_tables(shards or [OUTCOMES.remove(0).empty_table()])
        return table.append_column("source", [np.full(len(table), number)])

    outcomes = map_units(spark, read, range(len(sources)), OUTCOMES)
    return outcomes.groupBy("source", F.col("word").alias(unit), "gold").agg(
        F.count("*").alias("n"),
        F.count_if("correct").alias("correct"),
        F.count_if("dominant").alias("dominant"),
        F.count_if(F.col("dominant") & F.col("correct")).alias("dominant_correct"),
        F.count_if("fallback").alias("fallback"),
    )


def write_predictions(
    spark: SparkSession, sources: Sequence[Predictions], layout: Layout, text: bool, target: Artefact
) -> None:
    """One task streams all shards into predictions.parquet, since users' tools expect a single file."""

    def write(target: Artefact) -> None:
        shards = (
            (model, labels, shard)
            for made, model, labels in sources
            for shard in read_predictions(made.local())
        )
        with target.writing() as folder:
            layout.write_predictions(folder / "predictions.parquet", shards, text)

    run_units(spark, write, [target])
