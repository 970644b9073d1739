"""Word counts -> the pairs of each simulation."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from conf.schema import PairSettings
from conf.words import HOMONYMS
from jobs.units import run_units
from udfs.corpus.store import Corpus, vocabulary_in
from udfs.experiment import sampling
from udfs.storage import Artefact, read_parquet, write_json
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
        counts = read_parquet(corpus / "counts.parquet")
        barred = excluded | vocabulary_in(corpus).stop_words | (norms.known if norms else frozenset())
        barred |= HOMONYMS if Corpus(corpus).facts["english"] else frozenset()
        sample = (
            sampling.given_pairs(given, counts)
            if given
            else sampling.sample_pairs(counts, barred, settings, norms, sim)
        )
        if not given and not at_most:
            sampling.require_all(sample, settings)
        with targets[sim].writing() as folder:
            pq.write_table(sample.pairs, folder / "pairs.parquet")
            write_json(folder / "sample.json", sample.facts)

    run_units(spark, run, list(targets))
