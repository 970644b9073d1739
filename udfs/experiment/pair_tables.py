"""The tables of the pseudo-homonym experiment. docs/tables.md describes their columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from udfs.experiment.conditions import FACTORS, Condition
from udfs.experiment.effects import factor_effects
from udfs.experiment.layout import TEXT, WHOLE, Layout, floats, with_intervals, write_table
from udfs.experiment.pair_labels import GIVEN, label_pairs
from udfs.experiment.retention import AUCS, AUCS_FILE
from udfs.experiment.retention_scores import COLUMNS, retention_tests, summarise_retention
from udfs.experiment.sampling import MEANINGS, PAIRS
from udfs.experiment.scores import MEASURES, summarise, word_scores
from udfs.experiment.statistics import corrected, pooled_tests, run_tests
from udfs.models.base import Model
from udfs.storage import read_parquet

BANDS = {
    "under 0.6": 0.0,
    "0.6 to 0.75": 0.6,
    "0.75 to 0.9": 0.75,
    "0.9 or more": 0.9,
}  # of training dominance

# A column of a --pairs table cannot keep one of these names.
_OURS = {
    *(*FACTORS, *PAIRS.names, *MEANINGS.names, *AUCS.names, *MEASURES),
    *("sim", "condition", "model", "doc", "position", "context", "gold", "predicted", "correct", "fallback"),
    *("scores", "score_dominant", "score_subordinate", "baseline", "rer", "dominant_recall", "sense_recall"),
    *("dominant_correct", "source", "case", "unit", "above", "below", "band"),
}


class Sampled(NamedTuple):
    """One condition of one simulation: its sample's folder, and each model's folder of AUCs."""

    sim: int
    condition: Condition
    sample: Path
    aucs: Mapping[str, Path]


@dataclass(frozen=True, eq=False)
class PairTables:
    """Makes the tables of a study.

    Args:
        cases: each condition of each simulation.
        models: the models, by name.
        given: the further columns of a --pairs table, each with a cell for each pair.
    """

    cases: Sequence[Sampled]
    models: Mapping[str, Model]
    given: Mapping[str, Sequence[str]]

    @cached_property
    def labels(self) -> list[pa.Table]:
        """For each case, what `label_pairs` gives."""
        given = {_own_name(name): cells for name, cells in self.given.items()}
        return [label_pairs(case.sim, case.condition, case.sample, given) for case in self.cases]

    @cached_property
    def layout(self) -> Layout:
        schema = self.labels[0].schema
        types, place = list(zip(schema.names, schema.types, strict=True)), schema.get_field_index("pair")
        return Layout("pair", dict(types[:place]), dict(types[place + 1 :]), ("dominant", "subordinate"))

    def write(self, folder: Path, tallies: pa.Table, pooled: bool) -> dict[str, Any]:
        """Writes every table but the predictions, and returns what run.json is to say of them.

        Args:
            folder: where to.
            tallies: counts of predictions. A `source` counts through the cases, and within each the models.
            pooled: whether to add rows over all simulations, which have a null `sim`.
        """
        for name in ("pairs", "meanings"):
            pq.write_table(
                self._labelled([read_parquet(case.sample / f"{name}.parquet") for case in self.cases]),
                folder / f"{name}.parquet",
            )
        if not len(tallies):  # a corpus may be too small for the pairs that real senses are compared with
            return {}
        scores, aucs, layout = self._scores(tallies), self._aucs(), self.layout
        layout.write_scores(folder, scores, {})
        columns = {"model": TEXT} | dict(zip(AUCS.names, AUCS.types, strict=True)) | dict(layout.carried)
        layout.write(folder / "retention.parquet", aucs, columns)
        unknown = aucs[aucs.ceiling.isna()].groupby("model", sort=False).size()
        aucs = aucs.dropna(subset="ceiling")

        summaries, tests, bands = [], [], []
        factors = list(layout.leading)[2:]
        for name, own in scores.groupby("condition", sort=False):
            where, asked = own.iloc[0][["condition", *factors]].to_dict(), aucs[aucs.condition == name]
            summary, tested = _by_simulation(own, asked, pooled)
            summaries.append(summary.assign(**where))
            tests.append(tested.assign(**where))
            bands.append(_by_band(own, asked).assign(**where))
        layout.write_summary(folder, _in_order(summaries), self.models, floats(*COLUMNS))
        layout.write_tests(folder, _in_order(tests))
        columns = {"model": TEXT, "band": TEXT, "pairs": WHOLE, "n": WHOLE} | floats("baseline")
        layout.write(
            folder / "bands.parquet", pd.concat(bands), columns | with_intervals(*MEASURES) | floats(*COLUMNS)
        )
        if factors:
            effects, tested = factor_effects(scores, aucs, factors)
            names = dict.fromkeys(("model", "factor", "measure"), TEXT)
            write_table(
                folder / "effects.parquet",
                effects,
                names | {"level": TEXT, "pairs": WHOLE} | floats("estimate", "low", "high"),
            )
            write_table(
                folder / "factor_tests.parquet",
                tested,
                names | floats("estimate", "statistic", "df_levels", "df", "p", "p_holm"),
            )
        return {"factors": factors, "without_retention": {name: int(rows) for name, rows in unknown.items()}}

    def _labelled(self, tables: Sequence[pa.Table]) -> pa.Table:
        """A table for each case, as one, with each row's labels. A column that it has already wins."""
        parts = []
        for labels, table in zip(self.labels, tables, strict=True):
            own = labels.take(pc.index_in(table["pair"], labels["pair"].combine_chunks()))
            columns = {name: own[name] for name in self.layout.leading if name not in table.column_names}
            columns |= dict(zip(table.column_names, table.columns, strict=True))
            parts.append(pa.table(columns | {name: own[name] for name in self.layout.carried}))
        return pa.concat_tables(parts)

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        """Each pair's labels, its training dominance and its `unit`, by `case` and `pair`."""
        tables = []
        for number, (case, labels) in enumerate(zip(self.cases, self.labels, strict=True)):
            pairs = read_parquet(case.sample / "pairs.parquet", ["subordinate", "train_dominance"])
            labels = labels.append_column("unit", pairs["subordinate"]).append_column(
                "train_dominance", pairs["train_dominance"]
            )
            tables.append(labels.append_column("case", pa.repeat(number, len(labels))))
        return (
            pa.concat_tables(tables)
            .to_pandas(types_mapper={WHOLE: pd.Int64Dtype()}.get)
            .astype({"case": int})
        )

    def _scores(self, tallies: pa.Table) -> pd.DataFrame:
        scores = word_scores(tallies.to_pandas().sort_values(["source", "pair", "gold"]), ["source", "pair"])
        names = pd.Series(list(self.models))
        scores = scores.assign(
            case=scores.source // len(names), model=names[scores.source % len(names)].to_numpy()
        )
        scores = scores.merge(self._pairs, "left", on=["case", "pair"])
        # A user's own conditions keep the order of their table.
        order = {name: place for place, name in enumerate(self._pairs.condition.unique())}
        return scores.sort_values(
            ["sim", "condition"],
            key=lambda by: by.map(order) if by.name == "condition" else by,
            kind="stable",
        )

    def _aucs(self) -> pd.DataFrame:
        tables = [AUCS.append(pa.field("model", TEXT)).append(pa.field("case", WHOLE)).empty_table()]
        for number, case in enumerate(self.cases):
            for model, folder in case.aucs.items():
                for table in map(read_parquet, sorted(folder.glob(f"*/{AUCS_FILE}"))):
                    table = table.append_column("model", pa.repeat(model, len(table)))
                    tables.append(table.append_column("case", pa.repeat(number, len(table))))
        return pa.concat_tables(tables).to_pandas().merge(self._pairs, "left", on=["case", "pair"])


def _own_name(name: str) -> str:
    ours = name.strip().lower() in _OURS or re.fullmatch(r"word\d", name)
    return GIVEN + name.strip().lower() if ours else name


def _summary(scores: pd.DataFrame, aucs: pd.DataFrame) -> pd.DataFrame:
    return summarise(scores, "pair").merge(summarise_retention(aucs), "left", on="model")


def _by_simulation(
    scores: pd.DataFrame, aucs: pd.DataFrame, pooled: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The summary and the tests of one condition."""
    summaries, tests, of_retention = [], [], []
    asked = dict(list(aucs.groupby("sim")))
    for sim, own in scores.groupby("sim", sort=False):
        summaries.append(_summary(own, asked.get(sim, aucs[:0])).assign(sim=sim))
        tests.append(run_tests(own).assign(sim=sim))
        of_retention.append(corrected(retention_tests(asked.get(sim, aucs[:0]))).assign(sim=sim))
    if pooled:
        summaries.append(_summary(scores, aucs).assign(sim=None))
        tests.append(pooled_tests(scores, pd.concat(tests)).assign(sim=None))
        of_retention.append(corrected(retention_tests(aucs)).assign(sim=None))
    return _stacked(summaries), _stacked(tests + of_retention)


def _by_band(scores: pd.DataFrame, aucs: pd.DataFrame) -> pd.DataFrame:
    """The summary of one condition's pairs in each band of training dominance, over all simulations."""
    edges, parts = [*BANDS.values(), 2], []
    own_band, asked_band = (
        pd.cut(rows.train_dominance, edges, right=False, labels=list(BANDS)) for rows in (scores, aucs)
    )
    for band, own in scores.groupby(own_band, observed=True):
        parts.append(_summary(own, aucs[asked_band == band]).assign(band=band, pairs=own.pair.nunique()))
    return pd.concat(parts)


def _stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([frame.astype({"sim": "Int64"}) for frame in frames if len(frame)], ignore_index=True)


def _in_order(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """By simulation, with the pooled rows last."""
    return _stacked(frames).sort_values("sim", kind="stable")
