"""Tables of stimuli. Every row comes back with its own columns, and then the model's."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from conf.errors import UserError
from udfs.queries.choosing import Chooser, Senses
from udfs.queries.lookup import Lookup
from udfs.queries.readings import OK, Reading, Stimulus, naming_unknown, predictions
from udfs.queries.scores import Score, over_seeds, scores_of
from udfs.queries.synsets import SynsetReading
from udfs.tables.cells import one_word
from udfs.tables.reader import Table, key_of, read_table

Columns = dict[str, list[Any]]


def score_pairs(seeds: Sequence[Lookup], model: str, path: Path, encoding: str) -> Columns:
    """The cosine of each row's `prime` and `target`. `model` is the name of the `seeds`."""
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
    columns: Columns = {"status": statuses, "cosine": [score.cosine for score in scores]}
    if len(seeds) > 1:
        columns["sd"] = [score.sd for score in scores]
    return _beside(table, columns | {"model": [model] * len(table)})


def score_sentences(chooser: Chooser, path: Path, encoding: str, senses: Senses | None) -> Columns:
    """The score of each meaning for each row's `sentence`.

    Args:
        chooser: The model, and where its meanings come from.
        path: The table.
        encoding: That of the file.
        senses: The meanings of every row. With None, each row has its own `senses`.
    """
    required = ["sentence", "senses"] if senses is None and chooser.needs_senses else ["sentence"]
    table = read_table(path, required, ["word", "position"], encoding)
    if senses is not None and chooser.needs_senses:
        chooser.cued(senses)  # so that a mistake in them is not reported row by row
    readings = [Reading("")] * len(table)
    stimuli: dict[int, Stimulus] = {}
    cells = zip(table["sentence"], table.get("word"), table.get("position"), table.get("senses"), strict=True)
    for row, (sentence, word, position, own) in enumerate(cells):
        try:
            stimuli[row] = chooser.stimulus(sentence, own if senses is None else senses, word, position)
        except UserError as error:
            readings[row] = Reading(str(error))
    for row, reading in zip(stimuli, chooser.read(list(stimuli.values())), strict=True):
        readings[row] = reading
    return _beside(table, _reading_columns(readings, chooser))


def _reading_columns(readings: Sequence[Reading], chooser: Chooser) -> Columns:
    columns: Columns = {
        "status": [reading.status for reading in readings],
        "context": [" ".join(reading.context) or None for reading in readings],
        "predicted": predictions(readings),
    }
    width = max(len(reading.scores) for reading in readings) or 1
    by_meaning: Columns = {
        "sense": [[score.label for score in reading.scores] for reading in readings],
        chooser.measure: [[score.score for score in reading.scores] for reading in readings],
    }
    if len(chooser.seeds) > 1:
        by_meaning["sd"] = [[score.sd for score in reading.scores] for reading in readings]
    columns |= _numbered(by_meaning, width)
    columns["model"] = [chooser.name] * len(readings)
    if chooser.learns:
        columns |= _numbered({"examples": [reading.examples for reading in readings]}, width)
    if chooser.use_wordnet:
        # A row that never reached the model has a plain Reading.
        weighed = [r if isinstance(r, SynsetReading) else SynsetReading(*r) for r in readings]
        columns["model_alone"] = [reading.model_alone for reading in weighed]
        columns["without_model"] = [reading.without_model for reading in weighed]
        by_meaning = {
            "probability": [reading.probabilities for reading in weighed],
            "prior": [reading.priors for reading in weighed],
        }
        columns |= _numbered(by_meaning, width)
    return columns


def _numbered(by_meaning: Columns, width: int) -> Columns:
    """From columns whose cells list a value for each meaning, to sense_1, cosine_1, sense_2 and so on."""
    columns: Columns = {}
    for i in range(width):
        for name, cells in by_meaning.items():
            columns[f"{name}_{i + 1}"] = [values[i] if i < len(values) else None for values in cells]
    return columns


def _beside(table: Table, added: Columns) -> Columns:
    """A name that the table has already stays the table's. Ours gets `model_` before it."""
    columns: Columns = dict(table.columns)
    for name, cells in added.items():
        while key_of(name) in map(key_of, columns):
            name = f"model_{name}"
        columns[name] = cells
    return columns
