"""Tables of stimuli. Every row comes back with its own columns, and then the model's."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from conf.errors import UserError
from udfs.queries.lookup import Lookup
from udfs.queries.readings import (
    OK,
    Meanings,
    Reading,
    Stimulus,
    meanings_in,
    naming_unknown,
    predictions,
    read,
)
from udfs.queries.scores import Score, over_seeds, scores_of
from udfs.tables.cells import one_word
from udfs.tables.reader import Table, key_of, read_table
from udfs.tables.sentences import locate

Columns = dict[str, list[Any]]


def score_pairs(seeds: Sequence[Lookup], path: Path, encoding: str) -> Columns:
    """The cosine of each row's `prime` and `target`."""
    table, name = read_table(path, ["prime", "target"], encoding=encoding), naming_unknown(seeds[0])

    @cache
    def check(cell: str) -> tuple[tuple[str, ...], str]:
        try:
            word = one_word(cell)
        except UserError as error:
            return (), str(error)
        return (word,), "" if seeds[0].knows(word) else f"unknown {name(word)}"

    primes, targets = (list(map(check, table[column])) for column in ("prime", "target"))
    statuses = ["; ".join(filter(None, (a[1], b[1]))) or OK for a, b in zip(primes, targets, strict=True)]
    rows = [row for row, status in enumerate(statuses) if status == OK]
    scores = [Score("", None)] * len(table)
    if rows:
        first, second = ([side[row][0] for row in rows] for side in (primes, targets))
        means, spreads = over_seeds([seed.lexicon.paired(first, second) for seed in seeds])
        for row, score in zip(
            rows, scores_of([""] * len(rows), means.tolist(), spreads.tolist()), strict=True
        ):
            scores[row] = score
    return _beside(table, {"status": statuses} | _cosine_columns(scores, len(seeds), ""))


def score_sentences(
    seeds: Sequence[Lookup],
    path: Path,
    encoding: str,
    include_word: bool,
    meanings_of: Callable[[str], Meanings] | None,
) -> Columns:
    """The cosine of each row's `sentence` with each of its `senses`, or with the `meanings_of` its word."""
    required = ["sentence"] if meanings_of else ["sentence", "senses"]
    table = read_table(path, required, ["word", "position"], encoding)
    parse = cache(lambda senses: meanings_in(senses, seeds[0]))
    readings = [Reading("")] * len(table)
    stimuli: dict[int, Stimulus] = {}
    cells = zip(table["sentence"], table.get("word"), table.get("position"), table.get("senses"), strict=True)
    for row, (sentence, word, position, senses) in enumerate(cells):
        try:
            target = locate(seeds[0].saved.as_read(sentence), word, position)
            meanings = meanings_of(target.word) if meanings_of else parse(senses)
            stimuli[row] = Stimulus(target, meanings)
        except UserError as error:
            readings[row] = Reading(str(error))
    for row, reading in zip(stimuli, read(seeds, list(stimuli.values()), include_word), strict=True):
        readings[row] = reading
    columns: Columns = {
        "status": [reading.status for reading in readings],
        "context": [" ".join(reading.context) or None for reading in readings],
        "predicted": predictions(readings),
    }
    absent = Score("", None)
    for i in range(max(len(reading.scores) for reading in readings) or 1):
        scores = [reading.scores[i] if i < len(reading.scores) else absent for reading in readings]
        columns[f"sense_{i + 1}"] = [score.label or None for score in scores]
        columns |= _cosine_columns(scores, len(seeds), f"_{i + 1}")
    return _beside(table, columns)


def _cosine_columns(scores: Sequence[Score], seeds: int, suffix: str) -> Columns:
    spread = {f"sd{suffix}": [score.sd for score in scores]} if seeds > 1 else {}
    return {f"cosine{suffix}": [score.cosine for score in scores]} | spread


def _beside(table: Table, added: Columns) -> Columns:
    """A name that the table has already stays the table's. Ours gets `model_` before it."""
    columns: Columns = dict(table.columns)
    for name, cells in added.items():
        while key_of(name) in map(key_of, columns):
            name = f"model_{name}"
        columns[name] = cells
    return columns
