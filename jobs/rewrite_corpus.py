"""Blocks and pairs -> the merged tokens of each simulation, as its items and examples."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from conf.schema import PairSettings
from jobs.units import map_units, reported
from udfs.corpus.store import Corpus, pseudo_words_in
from udfs.experiment.rewriting import find_merged, write_pseudo_trials
from udfs.storage import Artefact

MERGED = pa.schema(
    dict.fromkeys(("slot", "word", "passage", "token", "doc", "position", "window"), pa.int64())
    | {"context": pa.string()}
)


def rewrite_corpus(
    spark: SparkSession,
    corpus: Path,
    settings: PairSettings,
    samples: Mapping[int, Path],
    targets: Mapping[int, Artefact],
) -> None:
    sims = list(targets)

    def write(found: pa.Table) -> pa.Table:
        sim = sims[found["slot"][0].as_py()]
        with reported(), targets[sim].writing() as folder:
            write_pseudo_trials(found, Corpus(corpus), pseudo_words_in(samples[sim]), settings, sim, folder)
        return found.select(["slot"])[:1]

    merged = merged_tokens(spark, corpus, [samples[sim] for sim in sims])
    written = {row.slot for row in merged.groupBy("slot").applyInArrow(write, "slot long").collect()}
    for slot, sim in enumerate(sims):
        if slot not in written:  # a simulation without pairs has no rows, so it made no group
            with targets[sim].writing() as folder:
                write_pseudo_trials(MERGED.empty_table(), Corpus(corpus), (), settings, sim, folder)


def merged_tokens(spark: SparkSession, corpus: Path, samples: list[Path]) -> DataFrame:
    """A row for each merged token of each sample of pairs. `slot` is the sample's place in the list."""
    pairs = [pseudo_words_in(sample) for sample in samples]

    def run(block: int) -> pa.Table:
        tables = [find_merged(Corpus(corpus), block, merged) for merged in pairs]
        slots = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        return pa.concat_tables(tables).append_column("slot", [slots])

    return map_units(spark, run, range(len(Corpus(corpus).starts) - 1), MERGED)
