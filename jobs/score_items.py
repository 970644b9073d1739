"""Trials and models -> a prediction for each item."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyspark.sql import SparkSession

from jobs.units import map_units
from udfs.experiment.decisions import predict
from udfs.experiment.trials import Shard, TrialSet
from udfs.models.base import Model
from udfs.models.building import load
from udfs.storage import Artefact, write_arrow

TIMES = pa.schema({"target": pa.string(), "seconds": pa.float64()})


@dataclass(frozen=True)
class Entry:
    """A model, the folders of its artefacts, and where its predictions go."""

    model: Model
    artefacts: Mapping[str, Path]
    target: Artefact


def score_items(spark: SparkSession, entries: Mapping[TrialSet, Sequence[Entry]]) -> None:
    """A task tries all models on one shard, so that they share its passages and its encoders' features."""
    staged = {entry.target: entry.target.stage() for models in entries.values() for entry in models}

    def run(unit: tuple[TrialSet, int]) -> pa.Table:
        trials, number = unit
        shard, times = Shard(trials, number), []
        for entry in entries[trials]:
            start, model = time.perf_counter(), entry.model
            predictions = predict(
                shard, model.disambiguator(load(model.needs(), entry.artefacts)), model.supervised
            )
            write_arrow(staged[entry.target] / f"shard-{number:05}.arrow", predictions)
            times.append({"target": entry.target.key, "seconds": time.perf_counter() - start})
        return pa.Table.from_pylist(times)

    units = [(trials, number) for trials in entries for number in range(trials.facts["shards"])]
    seconds = {target.key: 0.0 for target in staged}
    for row in map_units(spark, run, units, TIMES, heavy=True).collect():
        seconds[row.target] += row.seconds
    for target, folder in staged.items():
        target.commit(folder, seconds[target.key])
