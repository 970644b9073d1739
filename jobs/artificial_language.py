"""Models, ratios and seeds -> the cosines of the artificial language's probes with its verbs."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from conf.schema import ArtificialSettings
from jobs.units import map_units
from udfs.experiment.artificial import similarities
from udfs.models.base import Model

RUNS = pa.schema(
    {"model": pa.string(), "ratio": pa.float64(), "seed": pa.int64(), "cosines": pa.list_(pa.float64())}
)


def artificial_language(
    spark: SparkSession, models: Mapping[str, Model], settings: ArtificialSettings
) -> DataFrame:
    """A row for each model, ratio and seed. Each such model is tiny, so it is built and thrown away."""

    def run(unit: tuple[float, int]) -> pa.Table:
        rows = []
        for name, model in models.items():
            with TemporaryDirectory() as scratch:
                cosines = similarities(model, settings, *unit, Path(scratch))
            rows.append(dict(zip(RUNS.names, (name, *unit, cosines.ravel().tolist()), strict=True)))
        return pa.Table.from_pylist(rows, RUNS)

    ratios = sorted({1, settings.ratio, *settings.curve})
    return map_units(spark, run, list(product(ratios, range(1, settings.seeds + 1))), RUNS, heavy=True)
