"""Norms of real homonyms, which sampled pairs imitate."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from conf.errors import UserError
from udfs.arrays import Bools, Floats
from udfs.reading.headers import naming
from udfs.reading.rows import ROWS_TO_A_HEADER, read_rows
from udfs.tables.cells import distinct_words
from udfs.tables.numbers import numbers_in
from udfs.tables.reader import Table, read_table

_EDOM_SHARES = [f"p{meaning}" for meaning in range(1, 7)]
_EDOM_COLUMNS = ["word", "isHomograph", "wf", *_EDOM_SHARES]


class Homonyms(NamedTuple):
    """Real homonyms. The arrays have a number for each of `words`."""

    words: list[str]
    per_million: Floats
    dominance: Floats  # the larger meaning's share of the top two
    known: frozenset[str]  # every word in the file, the homographs that `words` leaves out too


def read_homonyms(path: Path | str, encoding: str = "utf-8") -> Homonyms:
    """eDom's norms (Armstrong, Tokowicz & Plaut 2012), or a table of word, per_million and dominance.

    Args:
        path: the table.
        encoding: that of a text file.
    """
    is_edom = naming(_EDOM_COLUMNS)
    if any(is_edom(cells) for _, cells in islice(read_rows(Path(path), encoding, is_edom), ROWS_TO_A_HEADER)):
        # eDom has a column named dominance too, but it measures something else.
        table = read_table(path, _EDOM_COLUMNS, encoding=encoding)
        frequency, kept = "wf", numbers_in(table, "isHomograph") == 0
        shares = np.sort([numbers_in(table, name) for name in _EDOM_SHARES], axis=0)
        _check(table, "p1", (shares[0] >= 0) & (shares[-1] > 0), "Give each meaning's percentage.")
        dominance = shares[-1] / (shares[-1] + shares[-2])
    else:
        table = read_table(path, ["word", "per_million", "dominance"], encoding=encoding)
        frequency, kept = "per_million", np.ones(len(table), bool)
        dominance = numbers_in(table, "dominance")
        dominance = dominance / 100 if dominance.min() >= 50 else dominance
        cure = "Give the larger meaning's share of the top two, from 0.5 to 1."
        _check(table, "dominance", (dominance >= 0.5) & (dominance <= 1), cure)
    per_million = numbers_in(table, frequency)
    _check(table, frequency, (per_million > 0) & (per_million <= 1e6), "Give occurrences per million words.")
    words = distinct_words(list(zip(table.rows, table["word"], strict=True)), table.path)
    if not kept.any():
        raise UserError(f"{path} has only homographs. Give some rows whose isHomograph is 0.")
    homonyms = [word for word, keep in zip(words, kept, strict=True) if keep]
    return Homonyms(homonyms, per_million[kept], dominance[kept], frozenset(words))


def _check(table: Table, name: str, valid: Bools, cure: str) -> None:
    if not valid.all():
        index = int(np.argmin(valid))
        raise table.mistake(index, f"{name} is {table[name][index]}. {cure}")
