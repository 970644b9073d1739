"""Word counts -> the pairs of each simulation."""

from collections.abc import Mapping

from pyspark.sql import SparkSession

from jobs.units import run_units
from udfs.experiment.sampling import PairSource
from udfs.store.artefacts import Artefact


def sample_pairs(
    spark: SparkSession, corpus: Artefact, source: PairSource, targets: Mapping[int, Artefact]
) -> None:
    """Writes a sample for each simulation, by its number."""

    def sample(sim: int) -> None:
        with targets[sim].writing() as folder:
            source.write(corpus.local(), sim, folder)

    run_units(spark, sample, list(targets))
