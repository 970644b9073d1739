"""Trials and models -> a prediction for each item."""

from collections.abc import Mapping, Sequence

from pyspark.sql import SparkSession

from jobs.units import run_units
from jobs.work import Trials, Use
from udfs.experiment.decisions import PREDICTIONS, predict
from udfs.experiment.trials import Shard
from udfs.storage import write_arrow


def score_items(spark: SparkSession, uses: Mapping[Trials, Sequence[Use]]) -> None:
    """A task tries all models on one shard of trials, so that they share its passages and its features.

    It commits each model's predictions as one part of the target, which outlives a run that is cut short.
    """

    def score(unit: tuple[Trials, int]) -> None:
        trials, number = unit
        shard = Shard(trials.open(), number)
        for use in uses[trials]:
            if not use.target.part(number).exists():
                with use.target.part(number).writing() as folder:
                    disambiguator = use.model.disambiguator(use.load(use.model.needs()))
                    predictions = predict(shard, disambiguator, use.model.supervised)
                    write_arrow(folder / PREDICTIONS, predictions)

    shards = {trials: trials.open().facts["shards"] for trials in uses}
    run_units(spark, score, [(trials, n) for trials in uses for n in range(shards[trials])], heavy=True)
    for trials, each in uses.items():
        for use in each:
            use.target.seal(shards[trials])
