"""The four tables that every experiment on disambiguation writes. docs/tables.md describes their columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from udfs.models.base import Model

if TYPE_CHECKING:
    import pandas as pd

Columns: TypeAlias = Mapping[str, pa.DataType]

TEXT, WHOLE, FLAG = pa.string(), pa.int64(), pa.bool_()


def floats(*names: str) -> dict[str, pa.DataType]:
    """Columns of floating-point numbers."""
    return dict.fromkeys(names, pa.float64())


def with_intervals(*names: str) -> dict[str, pa.DataType]:
    """Columns of floating-point numbers, each followed by its `_low` and its `_high`."""
    return floats(*(name + end for name in names for end in ("", "_low", "_high")))


def write_table(path: Path, frame: "pd.DataFrame", columns: Columns) -> None:
    """Writes exactly these columns, in this order and with these types."""
    pq.write_table(
        pa.Table.from_pandas(frame, pa.schema(columns), preserve_index=False).replace_schema_metadata(), path
    )


@dataclass(frozen=True)
class Layout:
    """How one experiment names the columns of predictions, scores, summary and tests.

    Args:
        unit: what it calls an ambiguous word: "pair" or "word".
        leading: the columns that every table starts with. A frame that lacks one has nulls there.
        carried: the user's own columns, which end each table that has a row for each word.
        meanings: names for the first meanings, whose scores get columns of their own.
    """

    unit: str
    leading: Columns
    carried: Columns = field(default_factory=dict)
    meanings: tuple[str, ...] = ()

    def write(self, path: Path, frame: "pd.DataFrame", columns: Columns) -> None:
        frame = frame.assign(**{name: None for name in self.leading if name not in frame})
        write_table(path, frame, {**self.leading, **columns})

    def write_scores(self, folder: Path, scores: "pd.DataFrame", more: Columns) -> None:
        columns = {"model": TEXT, self.unit: TEXT, "n": WHOLE} | floats("baseline", "accuracy", "rer")
        columns |= floats("dominant_recall", "subordinate_recall", "balanced_accuracy", "train_dominance")
        self.write(folder / "scores.parquet", scores, {**columns, **more, **self.carried})

    def write_summary(
        self, folder: Path, summary: "pd.DataFrame", models: Mapping[str, Model], more: Columns
    ) -> None:
        means = ("baseline", "accuracy", "rer", "rer_median", "subordinate_recall")
        columns = (
            {"model": TEXT, "n": WHOLE, **floats("baseline"), **with_intervals("accuracy")}
            | floats("rer", "dominant_recall")
            | with_intervals("subordinate_recall", "balanced_accuracy")
            | dict(more)
            | floats("fallback", "item_balanced_accuracy", *(f"{self.unit}_{mean}" for mean in means))
            | with_intervals(f"{self.unit}_balanced_accuracy")
            | {"context": TEXT, "supervised": FLAG}
        )
        summary = summary.assign(
            context=[models[name].context() for name in summary.model],
            supervised=[models[name].supervised for name in summary.model],
        )
        self.write(folder / "summary.parquet", summary, columns)

    def write_tests(self, folder: Path, tests: "pd.DataFrame") -> None:
        columns = dict.fromkeys(("test", "model", "against"), TEXT)
        self.write(
            folder / "tests.parquet", tests, columns | floats("estimate", "statistic", "df", "p", "p_holm")
        )

    def write_predictions(
        self, path: Path, shards: Iterable[tuple[str, pa.Table | None, pa.Table]], text: bool
    ) -> None:
        """Writes shards of predictions as one file, holding one at a time.

        Args:
            path: the file.
            shards: for each, its model's name, a table of the leading and carried columns of each word, if
                there are any, and what `predict` gave.
            text: whether the items' contexts may be written.
        """
        schema = pa.schema(
            {**self.leading, "model": TEXT, self.unit: TEXT, "doc": WHOLE, "position": WHOLE, "context": TEXT}
            | {"gold": TEXT, "predicted": TEXT, "correct": FLAG, "fallback": FLAG}
            | floats(*(f"score_{meaning}" for meaning in self.meanings))
            | {"scores": pa.list_(pa.float64()), **self.carried}
        )
        with pq.ParquetWriter(path, schema) as writer:
            for model, labels, shard in shards:
                columns = {name: pa.nulls(len(shard)) for name in self.leading}
                columns |= dict(zip(shard.column_names, shard.columns, strict=True))
                columns |= {self.unit: shard["word"], "model": pa.repeat(model, len(shard))}
                if labels is not None:
                    own = labels.take(pc.index_in(shard["word"], labels[self.unit].combine_chunks()))
                    columns |= dict(zip(own.column_names, own.columns, strict=True))
                for place, meaning in enumerate(self.meanings):
                    columns[f"score_{meaning}"] = pc.list_element(shard["scores"], place)
                if not text:
                    columns["context"] = pa.nulls(len(shard))
                writer.write_table(pa.table(columns).select(schema.names).cast(schema))
