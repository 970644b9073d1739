"""Training text -> artefacts. A whole model is one task; a blockwise one is a task a block, and a merge."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
from pyspark.sql import SparkSession

from jobs.units import map_units, run_units
from udfs.corpus.store import Corpus
from udfs.models.base import BlockRecipe, Training
from udfs.models.building import Order, finish, part_folder
from udfs.storage import rename_once

MAX_UNMERGED = 16  # blockwise artefacts whose parts are on disk at once


def fit_models(spark: SparkSession, orders: Sequence[Order]) -> None:
    """Builds orders on one corpus, in as few jobs as their inputs allow. Each is committed once built."""
    waiting = {order.target: order for order in orders}
    while waiting:
        ready = [
            order
            for order in waiting.values()
            if not any(needed.target in waiting for needed in order.inputs.values())
        ]
        later = set([order for order in ready if isinstance(order.recipe, BlockRecipe)][MAX_UNMERGED:])
        _fit(spark, [waiting.pop(order.target) for order in ready if order not in later])


def _fit(spark: SparkSession, orders: Sequence[Order]) -> None:
    parts = [order.target.stage() for order in orders]
    seconds = _build_blocks(spark, orders, parts)

    def run(number: int) -> None:
        order = orders[number]
        inputs = {name: needed.recipe.load(needed.target.path) for name, needed in order.inputs.items()}
        with order.target.writing(seconds[number]) as folder:
            training = Training(_text(order).training_blocks(), order.seed, inputs)
            finish(order.recipe, training, parts[number], folder)

    run_units(spark, run, range(len(orders)), heavy=True)
    for folder in parts:
        shutil.rmtree(folder)


def _build_blocks(spark: SparkSession, orders: Sequence[Order], parts: Sequence[Path]) -> list[float]:
    """Builds the parts of the blockwise orders, and returns the task time that each order took."""
    units = [
        (number, order.recipe, block)
        for block in range(Corpus(orders[0].corpus).facts["train_blocks"])
        for number, order in enumerate(orders)
        if isinstance(order.recipe, BlockRecipe)
    ]

    def run(unit: tuple[int, BlockRecipe, int]) -> pa.Table:
        number, recipe, block = unit
        start, part = time.perf_counter(), orders[number].target.stage()
        recipe.build_block(_text(orders[number]).block(block), part)
        rename_once(part, part_folder(parts[number], block))
        return pa.table({"order": [number], "seconds": [time.perf_counter() - start]})

    seconds = [0.0] * len(orders)
    schema = pa.schema({"order": pa.int64(), "seconds": pa.float64()})
    for row in map_units(spark, run, units, schema, heavy=True).collect() if units else []:
        seconds[row.order] += row.seconds
    return seconds


def _text(order: Order) -> Corpus:
    return Corpus(order.corpus, order.pairs, rewritten=order.pairs is not None)
