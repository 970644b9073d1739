"""From a disambiguator's scores to a prediction for each item."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udfs.arrays import offsets_of
from udfs.experiment.trials import Shard
from udfs.models.base import Disambiguator
from udfs.models.deciding import decide
from udfs.storage import read_arrow

PREDICTIONS = "predictions.arrow"  # the file of one shard's predictions


def read_predictions(folder: Path) -> Iterator[pa.Table]:
    """What `predict` gave for each shard, from a folder that has a sub-folder for each."""
    return map(read_arrow, sorted(folder.glob(f"*/{PREDICTIONS}")))


def predict(shard: Shard, disambiguator: Disambiguator, supervised: bool) -> pa.Table:
    """A row for each item of the shard. `scores` follows the order of its word's meanings."""
    problems = shard.problems
    posed = [problem for problem in problems if problem.meanings]
    answers = iter(disambiguator.score(shard.occurrences, posed) if posed else [])
    chosen: list[str | None] = []
    scores = []
    for problem in problems:
        shape = (len(problem.items), len(problem.meanings))
        answer = np.asarray(next(answers), np.float64) if problem.meanings else np.empty(shape)
        if answer.shape != shape:
            raise ValueError(f"A model gave scores of shape {answer.shape} for items x meanings = {shape}.")
        labels = [*(meaning.label for meaning in problem.meanings), None]
        chosen += [labels[best] for best in decide(answer, supervised).tolist()]
        scores.append(answer)

    rows = np.concatenate([problem.items for problem in problems])
    items = shard.trials.take(rows)
    predicted = pc.coalesce(pa.array(chosen, pa.string()), items["default"])
    accepted = items["accepted"].to_pylist()
    widths = np.concatenate([np.full(len(answer), answer.shape[1]) for answer in scores])
    flat = np.concatenate([answer.ravel() for answer in scores])

    def right(answers: pa.ChunkedArray) -> list[bool]:
        return [answer in golds for answer, golds in zip(answers.to_pylist(), accepted, strict=True)]

    return pa.table(
        {name: items[name] for name in ("word", "doc", "position", "context", "gold")}
        | {
            "predicted": predicted,
            "correct": right(predicted),
            "fallback": [label is None for label in chosen],
            "dominant": right(items["default"]),
            "scores": pa.ListArray.from_arrays(offsets_of(widths), pa.array(flat, mask=np.isnan(flat))),
        }
    ).take(np.argsort(rows))
