"""Word counts -> the pairs of each simulation."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pyspark.sql import SparkSession

from conf.schema import PairSettings
from jobs.units import run_units
from udfs.experiment import sampling
from udfs.storage import Artefact
from udfs.tables.words import Homonyms


def sample_pairs(
    spark: SparkSession,
    corpus: Path,
    settings: PairSettings,
    given: Sequence[tuple[str, str]],
    norms: Homonyms | None,
    excluded: frozenset[str],
    targets: Mapping[int, Artefact],
    at_most: bool,
) -> None:
    """Takes the `given` pairs or, with none, samples. With `at_most`, fewer pairs than asked for will do."""

    def run(sim: int) -> None:
        with targets[sim].writing() as folder:
            sampling.PairSource(settings, given, norms, excluded, at_most).write(corpus, sim, folder)

    run_units(spark, run, list(targets))
