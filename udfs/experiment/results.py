"""The tables that users get. docs/tables.md describes their columns."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from udfs.experiment.scores import summarise, word_scores
from udfs.experiment.statistics import run_tests
from udfs.models.base import Model
from udfs.storage import read_arrow


def _schema(**columns: pa.DataType | tuple[str, ...]) -> pa.Schema:
    """`sim` and the named columns. A tuple stands for several columns of floats."""
    fields = [("sim", pa.int64())]
    for name, kind in columns.items():
        fields += [(part, pa.float64()) for part in kind] if isinstance(kind, tuple) else [(name, kind)]
    return pa.schema(fields)


TEXT, WHOLE, FLAG = pa.string(), pa.int64(), pa.bool_()
RECALLS = ("dominant_recall", "subordinate_recall", "balanced_accuracy")

# Results about pseudo-homonyms say `pair` wherever these say `word`.
PREDICTIONS = _schema(
    model=TEXT,
    word=TEXT,
    doc=WHOLE,
    position=WHOLE,
    context=TEXT,
    gold=TEXT,
    predicted=TEXT,
    correct=FLAG,
    fallback=FLAG,
)
SCORES = _schema(
    model=TEXT, word=TEXT, n=WHOLE, rates=("baseline", "accuracy", "rer", *RECALLS, "sense_recall")
)
SUMMARY = _schema(
    model=TEXT,
    n=WHOLE,
    items=("baseline", "accuracy", "accuracy_low", "accuracy_high", "rer", *RECALLS),
    fallback=pa.float64(),
    words=("word_baseline", "word_accuracy", "word_rer", "word_rer_median", "sense_recall"),
    ranked=("word_balanced_accuracy", "word_balanced_accuracy_low", "word_balanced_accuracy_high"),
    context=TEXT,
    supervised=FLAG,
)
TESTS = _schema(test=TEXT, model=TEXT, against=TEXT, results=("estimate", "statistic", "df", "p", "p_holm"))


class Scored(NamedTuple):
    """One model's predictions in one simulation or, with no `sim`, on real senses."""

    sim: int | None
    name: str
    model: Model
    folder: Path


def write_results(folder: Path, scored: Sequence[Scored], tallies: pa.Table, pooled: bool) -> None:
    """Writes predictions, scores, summary and tests. A tally's `slot` is a place in `scored`."""
    pseudo = scored[0].sim is not None
    counts = tallies.sort_by([(name, "ascending") for name in ("slot", "word", "gold")]).to_pandas()
    counts["sim"] = pd.array([entry.sim for entry in scored], "Int64")[counts.slot]
    counts["model"] = np.array([entry.name for entry in scored], object)[counts.slot]
    scores = word_scores(counts)
    summary = summarise(scores, pooled)
    models = {entry.name: entry.model for entry in scored}
    summary["context"] = [models[name].context() for name in summary.model]
    summary["supervised"] = [models[name].supervised for name in summary.model]
    tests = run_tests(scores, pooled)
    for name, frame, schema in (
        ("scores", scores, SCORES),
        ("summary", summary, SUMMARY),
        ("tests", tests, TESTS),
    ):
        table = pa.Table.from_pandas(frame, schema, preserve_index=False).replace_schema_metadata()
        pq.write_table(_named(table, pseudo), folder / f"{name}.parquet")
    shards = ((entry, shard) for entry in scored for shard in sorted(entry.folder.glob("*.arrow")))
    write_stream(
        folder / "predictions.parquet", (_predictions(entry, read_arrow(shard)) for entry, shard in shards)
    )


def write_stream(path: Path, tables: Iterable[pa.Table]) -> None:
    """Writes one or more tables of one schema as one file, holding one at a time."""
    stream = iter(tables)
    first = next(stream)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in stream:
            writer.write_table(table)


def with_sim(sim: int | None, table: pa.Table) -> pa.Table:
    return table.add_column(0, "sim", pa.repeat(pa.scalar(sim, WHOLE), len(table)))


def _predictions(entry: Scored, shard: pa.Table) -> pa.Table:
    table = with_sim(entry.sim, shard.append_column("model", pa.repeat(entry.name, len(shard))))
    table = table.select(PREDICTIONS.names).cast(PREDICTIONS)
    if entry.sim is None:
        return table.append_column("scores", shard["scores"])
    for place, role in enumerate(("dominant", "subordinate")):
        table = table.append_column(f"score_{role}", pc.list_element(shard["scores"], place))
    return _named(table, pseudo=True)


def _named(table: pa.Table, pseudo: bool) -> pa.Table:
    if not pseudo:
        return table
    table = table.select([name for name in table.column_names if name != "sense_recall"])
    return table.rename_columns([name.replace("word", "pair") for name in table.column_names])
