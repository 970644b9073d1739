"""Trials and spaces -> how well each merged word's own vector fits the contexts of its two meanings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
from pyspark.sql import SparkSession

from jobs.units import map_units
from udfs.experiment import control
from udfs.experiment.trials import TrialSet
from udfs.models.building import load
from udfs.models.readout import SpaceModel

Unit = tuple[int | None, str, SpaceModel, TrialSet, Mapping[str, Path]]

SCHEMA = pa.schema([("sim", pa.int64()), ("model", pa.string()), *control.CONTROLS])


def merged_cosines(spark: SparkSession, units: Sequence[Unit]) -> pa.Table:
    def run(unit: Unit) -> pa.Table:
        sim, name, model, trials, folders = unit
        table = control.merged_cosines(trials, model.disambiguator(load(model.needs(), folders)))
        return table.append_column("sim", [[sim] * len(table)]).append_column("model", [[name] * len(table)])

    return map_units(spark, run, units, SCHEMA, heavy=True).toArrow()
