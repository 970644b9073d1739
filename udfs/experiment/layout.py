"""The four tables that every experiment on disambiguation writes. docs/tables.md describes their columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from udfs.models.base import Model

if TYPE_CHECKING:
    import pandas as pd

TEXT, WHOLE, FLAG = pa.string(), pa.int64(), pa.bool_()
RECALLS = ("dominant_recall", "subordinate_recall", "balanced_accuracy")


def floats(*names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names, pa.float64())


@dataclass(frozen=True)
class Layout:
    """How one experiment names the columns of predictions, scores, summary and tests.

    Args:
        unit: what it calls an ambiguous word: "pair" or "word".
        leading: the columns that every table starts with. A row that lacks one has a null there.
        more_rates: rates that only this experiment reports.
        meanings: names for the first meanings, whose scores get columns of their own.
    """

    unit: str
    leading: Mapping[str, pa.DataType]
    more_rates: tuple[str, ...] = ()
    meanings: tuple[str, ...] = ()

    def write_scores(self, folder: Path, scores: "pd.DataFrame") -> None:
        rates = floats("baseline", "accuracy", "rer", *RECALLS, *self.more_rates)
        self.write(folder / "scores.parquet", scores, {"model": TEXT, self.unit: TEXT, "n": WHOLE} | rates)

    def write_summary(self, folder: Path, summary: "pd.DataFrame", models: Mapping[str, Model]) -> None:
        means = ["baseline", "accuracy", "rer", "rer_median"]
        means += ["balanced_accuracy", "balanced_accuracy_low", "balanced_accuracy_high"]
        columns = (
            {"model": TEXT, "n": WHOLE}
            | floats("baseline", "accuracy", "accuracy_low", "accuracy_high", "rer", *RECALLS, "fallback")
            | floats(*(f"{self.unit}_{mean}" for mean in means), *self.more_rates)
            | {"context": TEXT, "supervised": FLAG}
        )
        summary = summary.assign(
            context=[models[name].context() for name in summary.model],
            supervised=[models[name].supervised for name in summary.model],
        )
        self.write(folder / "summary.parquet", summary, columns)

    def write_tests(self, folder: Path, tests: "pd.DataFrame") -> None:
        columns = dict.fromkeys(("test", "model", "against"), TEXT) | floats(
            "estimate", "statistic", "df", "p", "p_holm"
        )
        self.write(folder / "tests.parquet", tests, columns)

    def write(self, path: Path, frame: "pd.DataFrame", columns: Mapping[str, pa.DataType]) -> None:
        schema = pa.schema({**self.leading, **columns})
        frame = frame.assign(**{name: None for name in self.leading if name not in frame})
        pq.write_table(
            pa.Table.from_pandas(frame, schema, preserve_index=False).replace_schema_metadata(), path
        )

    def write_predictions(
        self, path: Path, shards: Iterable[tuple[Mapping[str, Any], pa.Table]], text: bool
    ) -> None:
        """Writes shards of predictions, each with its labels, as one file. It holds one shard at a time."""
        labelled = {**self.leading, "model": TEXT}
        schema = pa.schema(
            labelled
            | {self.unit: TEXT, "doc": WHOLE, "position": WHOLE, "context": TEXT, "gold": TEXT}
            | {"predicted": TEXT, "correct": FLAG, "fallback": FLAG}
            | floats(*(f"score_{meaning}" for meaning in self.meanings))
            | {"scores": pa.list_(pa.float64())}
        )
        with pq.ParquetWriter(path, schema) as writer:
            for labels, shard in shards:
                columns = {name: shard[name] for name in shard.column_names} | {self.unit: shard["word"]}
                for name, kind in labelled.items():
                    columns[name] = pa.repeat(pa.scalar(labels.get(name), kind), len(shard))
                for place, meaning in enumerate(self.meanings):
                    columns[f"score_{meaning}"] = pc.list_element(shard["scores"], place)
                if not text:
                    columns["context"] = pa.nulls(len(shard), TEXT)
                writer.write_table(pa.table(columns).select(schema.names).cast(schema))
