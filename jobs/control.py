"""Trials and spaces -> how well each merged word's own vector fits the contexts of its two meanings."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession

from jobs.units import map_units
from jobs.work import Trials, Use
from udfs.experiment import control

Unit = tuple[int, Use, Trials]

SCHEMA = pa.schema([("sim", pa.int64()), ("model", pa.string()), *control.CONTROLS])


def merged_cosines(spark: SparkSession, units: Sequence[Unit]) -> pa.Table:
    def run(unit: Unit) -> pa.Table:
        sim, use, trials = unit
        if not control.applies_to(use.model):
            return SCHEMA.empty_table()
        readout: Any = use.model.disambiguator(use.load(use.model.needs()))
        table, name = control.merged_cosines(trials.open(), readout), use.name
        return table.append_column("sim", [[sim] * len(table)]).append_column("model", [[name] * len(table)])

    return map_units(spark, run, units, SCHEMA, heavy=True).toArrow()
