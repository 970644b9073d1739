"""Trials and models -> a prediction for each item."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import xxhash
from pyspark.sql import SparkSession

from jobs.units import run_units
from udfs.experiment.decisions import predict
from udfs.experiment.trials import Shard, TrialSet
from udfs.models.base import Model
from udfs.models.building import load
from udfs.storage import Artefact, write_arrow


@dataclass(frozen=True)
class Entry:
    """A model, the folders of its artefacts, and where its predictions go."""

    model: Model
    artefacts: Mapping[str, Path]
    target: Artefact

    def part(self, shard: int) -> Artefact:
        """One shard's predictions. Its task commits them, so that they outlive a run that is cut short."""
        key = xxhash.xxh3_64_hexdigest(f"{self.target.key} {shard}".encode())
        return Artefact(self.target.path.parents[1] / "shards" / key, self.target.scratch)


def score_items(spark: SparkSession, entries: Mapping[TrialSet, Sequence[Entry]]) -> None:
    """A task tries all models on one shard, so that they share its passages and its encoders' features."""

    def run(unit: tuple[TrialSet, int]) -> None:
        trials, number = unit
        shard = Shard(trials, number)
        for entry in (entry for entry in entries[trials] if not entry.part(number).intact()):
            with entry.part(number).writing() as folder:
                disambiguator = entry.model.disambiguator(load(entry.model.needs(), entry.artefacts))
                write_arrow(
                    folder / "predictions.arrow", predict(shard, disambiguator, entry.model.supervised)
                )

    run_units(
        spark, run, [(trials, n) for trials in entries for n in range(trials.facts["shards"])], heavy=True
    )
    for trials, models in entries.items():
        for entry in models:
            parts = [entry.part(number) for number in range(trials.facts["shards"])]
            with entry.target.writing(sum(part.seconds for part in parts)) as folder:
                for number, part in enumerate(parts):
                    shutil.copyfile(part.path / "predictions.arrow", folder / f"shard-{number:05}.arrow")
