"""Artefacts and the corpus -> a folder for each model that holds all that queries need."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import mkdtemp

from pyspark.sql import SparkSession

from jobs.units import run_units
from udfs.corpus.store import Corpus
from udfs.models.base import Model
from udfs.models.saved import save_model
from udfs.storage import rename_once


def save_models(
    spark: SparkSession,
    models: Mapping[str, Model],
    artefacts: Mapping[str, Mapping[str, Path]],
    corpus: Path,
    text: bool,
    folder: Path,
) -> None:
    def run(name: str) -> None:
        staged = Path(mkdtemp(dir=folder.parent.parent)) / name
        save_model(name, models[name], artefacts[name], Corpus(corpus), text, staged)
        rename_once(staged, folder / name)

    folder.mkdir()
    run_units(spark, run, list(models), heavy=True)
