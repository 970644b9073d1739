"""From a disambiguator's scores to a prediction for each item."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udfs.arrays import Floats, Ints, offsets_of
from udfs.experiment.trials import Shard
from udfs.models.base import Disambiguator


def decide(scores: Floats, supervised: bool) -> Ints:
    """Each row's best column, or -1 to fall back: for a tie, or when the model cannot tell.

    A meaning with no score is out of the running if it merely lacks examples. If the model lacks its
    cue words, the other meanings would win unopposed, so that is a fallback too.
    """
    if not scores.shape[1]:
        return np.full(len(scores), -1)
    missing = np.isnan(scores)
    known = np.where(missing, -np.inf, scores)
    tied = (known == known.max(axis=1, keepdims=True)).sum(axis=1) > 1
    blind = missing.all(axis=1) if supervised else missing.any(axis=1)
    return np.where(tied | blind, -1, known.argmax(axis=1))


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
