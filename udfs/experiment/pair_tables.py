"""The tables of the pseudo-homonym experiment."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from udfs.experiment.layout import WHOLE, Layout
from udfs.experiment.scores import summarise, word_scores
from udfs.experiment.statistics import pooled_tests, run_tests
from udfs.models.base import Model
from udfs.storage import read_parquet

LAYOUT = Layout("pair", {"sim": WHOLE}, meanings=("dominant", "subordinate"))


def write_pair_tables(
    folder: Path,
    tallies: pa.Table,
    labels: Sequence[Mapping[str, Any]],
    samples: Mapping[int, Path],
    models: Mapping[str, Model],
    pooled: bool,
) -> None:
    """Writes pairs, scores, summary and tests. A tally's `source` is a place in `labels`."""
    tables = {sim: read_parquet(sample / "pairs.parquet") for sim, sample in samples.items()}
    pairs = [table.add_column(0, "sim", pa.repeat(sim, len(table))) for sim, table in tables.items()]
    pq.write_table(pa.concat_tables(pairs), folder / "pairs.parquet")
    if not len(tallies):  # a corpus may be too small for the pairs that real senses are compared with
        return
    counts = (
        tallies.to_pandas().sort_values(["source", "pair", "gold"]).join(pd.DataFrame(labels), on="source")
    )
    scores = word_scores(counts.astype({"sim": "Int64"}), ["sim", "model", "pair"])
    by_sim = scores.groupby("sim", sort=False)
    summaries = [summarise(own, "pair").assign(sim=pd.array([sim], "Int64")[0]) for sim, own in by_sim]
    tests = [run_tests(own).assign(sim=sim) for sim, own in by_sim]
    summary, all_tests = (pd.concat(frames).astype({"sim": "Int64"}) for frames in (summaries, tests))
    if pooled:
        summary = pd.concat([summary, summarise(scores, "pair")])
        all_tests = pd.concat([all_tests, pooled_tests(scores, all_tests)])
    LAYOUT.write_scores(folder, scores)
    LAYOUT.write_summary(folder, summary, models)
    LAYOUT.write_tests(folder, all_tests)
