"""Trials and models -> a prediction for each item, or retention's AUCs for each rare meaning."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from jobs.units import run_units
from jobs.work import Trials, Use
from udfs.experiment.decisions import PREDICTIONS, predict
from udfs.experiment.retention import AUCS_FILE, Group
from udfs.experiment.trials import Shard, TrialSet
from udfs.models.building import retention_needs
from udfs.storage import write_arrow

Share = TypeVar("Share")
Uses = Mapping[Trials, Sequence[Use]]


def score_items(spark: SparkSession, uses: Uses) -> None:
    """Writes each model's predictions, a part for each shard of the trials."""

    def score(shard: Shard, use: Use, folder: Path) -> None:
        disambiguator = use.model.disambiguator(use.load(use.model.needs()))
        write_arrow(folder / PREDICTIONS, predict(shard, disambiguator, use.model.supervised))

    _try_models(spark, uses, "shards", Shard, score)


def measure_retention(spark: SparkSession, uses: Uses) -> None:
    """Writes each model's AUCs, a part for each group of pairs."""

    def measure(group: Group, use: Use, folder: Path) -> None:
        loaded, names = use.load(retention_needs(use.model)), use.model.word_recipes() or {}
        fits = [
            use.model.word_fit({name: loaded[f"{text} {name}"] for name in names})
            for text in ("original", "rewritten")
        ]
        pq.write_table(group.aucs(*fits), folder / AUCS_FILE)

    _try_models(spark, uses, "groups", Group, measure)


def _try_models(
    spark: SparkSession,
    uses: Uses,
    counted: str,
    share_of: Callable[[TrialSet, int], Share],
    work: Callable[[Share, Use, Path], None],
) -> None:
    """A task tries all models on one share of some trials, so that they share its passages and features.

    It commits each model's result as one part of the target, which outlives a run that is cut short.
    """

    def run(unit: tuple[Trials, int]) -> None:
        trials, number = unit
        share = share_of(trials.open(), number)
        for use in uses[trials]:
            if not use.target.part(number).exists():
                with use.target.part(number).writing() as folder:
                    work(share, use, folder)

    shares = {trials: trials.open().facts[counted] for trials in uses}
    run_units(spark, run, [(trials, n) for trials in uses for n in range(shares[trials])], heavy=True)
    for trials, each in uses.items():
        for use in each:
            use.target.seal(shares[trials])
