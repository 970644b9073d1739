"""Tables of words: pairs, homonyms and word lists."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from conf.errors import UserError
from udfs.arrays import Bools, Floats
from udfs.corpus.tokenizer import words_of
from udfs.tables.numbers import numbers_in
from udfs.tables.reader import Table, below, key_of, read_table
from udfs.tables.rows import ROWS_TO_A_HEADER, Row, read_rows

_PAIR_HEADERS = [
    ("dominant", "subordinate"),
    ("dominantword", "subordinateword"),
    ("first", "second"),
    ("firstword", "secondword"),
    *((stem + a, stem + b) for stem in ("word", "w", "") for a, b in ("12", "ab")),
]
_LIST_HEADERS = {"word", "words", "homonym", "homonyms", "stopword", "stopwords"}
_EDOM_SHARES = [f"p{meaning}" for meaning in range(1, 7)]
_COMMENT = re.compile(r"\s*#")


class Homonyms(NamedTuple):
    words: list[str]
    per_million: Floats
    dominance: Floats  # the larger meaning's share of the top two
    known: frozenset[str]  # every word in the file, the homographs that `words` leaves out too


def one_word(cell: str) -> str:
    """A cell's word as the tokenizer spells it."""
    words = words_of(cell)
    if len(words) != 1:
        raise UserError(
            f"{cell.strip()!r} is not one word. Give one run of letters, with no space or hyphen."
        )
    return words[0]


def read_pairs(path: Path | str, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """Two words a row, with or without a header. An earlier run's pairs.parquet serves too."""
    rows = _pair_rows(Path(path), encoding)
    if not rows:
        raise UserError(f"{path} has no pairs. Give two words a row.")
    for number, cells in rows:
        if len(cells) != 2:
            raise UserError(
                f"{path}, row {number} has {', '.join(cells)!r}, not two words. Give two words a row, "
                "or name two of the columns dominant and subordinate."
            )
    words = _distinct_words([(number, cell) for number, cells in rows for cell in cells], Path(path))
    return list(zip(words[::2], words[1::2], strict=True))


def read_homonyms(path: Path | str, encoding: str = "utf-8") -> Homonyms:
    """eDom's norms (Armstrong, Tokowicz & Plaut 2012), or a table of word, per_million and dominance."""
    table = read_table(path, ["word"], ["per_million", "dominance", "wf"], encoding)
    # eDom has a column named dominance too, but it measures something else.
    if "per_million" not in table and all(name in table for name in ["isHomograph", "wf", *_EDOM_SHARES]):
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
    words = _distinct_words(list(zip(table.rows, table["word"], strict=True)), table.path)
    if not kept.any():
        raise UserError(f"{path} has only homographs. Give some rows whose isHomograph is 0.")
    homonyms = [word for word, keep in zip(words, kept, strict=True) if keep]
    return Homonyms(homonyms, per_million[kept], dominance[kept], frozenset(words))


def read_word_list(path: Path | str, encoding: str = "utf-8") -> frozenset[str]:
    """The words of a table's `word` column or, with no such header, all words outside # comments."""

    def is_header(cells: list[str]) -> bool:
        return not _LIST_HEADERS.isdisjoint(map(key_of, cells))

    rows = [row for _, row in read_rows(Path(path), encoding, is_header) if not _COMMENT.match(row[0])]
    cells = [cell for row in rows for cell in row]
    # Further down, "word" is a word of the list, unless it heads one of several columns.
    for start, row in enumerate(rows[:ROWS_TO_A_HEADER]):
        if is_header(row) and all(
            len(_filled(above)) == 1 < len(words_of("".join(above))) for above in rows[:start]
        ):
            place = next(place for place, cell in enumerate(row) if key_of(cell) in _LIST_HEADERS)
            cells = [cell for row in rows[start + 1 :] for cell in row[place : place + 1]]
            break
    words = frozenset(word for cell in cells for word in words_of(cell.partition("#")[0]))
    if not words:
        raise UserError(f"{path} has no words. Give a word a line.")
    return words


def _pair_rows(path: Path, encoding: str) -> list[Row]:
    """The cells that should hold the pairs."""
    rows = list(read_rows(path, encoding, lambda cells: bool(_pair_columns(cells))))
    if all(len(_filled(cells)) == 1 for _, cells in rows):  # words with only spaces between them
        rows = [(number, "".join(cells).split()) for number, cells in rows]
    rows = [row for row in rows if not _COMMENT.match(row[1][0]) or _pair_columns(row[1])]
    for start, (_, header) in enumerate(rows[:ROWS_TO_A_HEADER]):
        places = _pair_columns(header)
        # Below another pair, "first, second" is a pair as well.
        if places and not any(_is_pair(cells) for _, cells in rows[:start] if len(header) == 2):
            body = list(below(header, iter(rows[start + 1 :]), path))
            keys = list(map(key_of, header))
            if "sim" in keys and len({cells[keys.index("sim")] for _, cells in body}) > 1:
                raise UserError(f"{path} holds the pairs of several simulations. Keep the rows of one sim.")
            return [(number, _filled([cells[place] for place in places])) for number, cells in body]
    rows = [(number, _filled(cells)) for number, cells in rows if number]
    while rows and len(rows[0][1]) == 1 and len(words_of(rows[0][1][0])) > 2:  # a title
        del rows[0]
    return rows


def _pair_columns(cells: list[str]) -> list[int]:
    keys = list(map(key_of, cells))
    return next(([keys.index(a), keys.index(b)] for a, b in _PAIR_HEADERS if a in keys and b in keys), [])


def _is_pair(cells: list[str]) -> bool:
    words = [words_of(cell) for cell in _filled(cells)]
    return len(words) == 2 and all(len(each) == 1 and each[0].isalpha() for each in words)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _distinct_words(cells: list[tuple[int, str]], path: Path) -> list[str]:
    rows: dict[str, int] = {}
    for number, cell in cells:
        try:
            word = one_word(cell)
        except UserError as error:
            raise UserError(f"{path}, row {number}: {error}") from None
        if word in rows:
            raise UserError(
                f"{path}, row {number}: '{word}' is already in row {rows[word]}. Use a word once."
            )
        rows[word] = number
    return list(rows)


def _check(table: Table, name: str, valid: Bools, cure: str) -> None:
    if not valid.all():
        index = int(np.argmin(valid))
        raise table.mistake(index, f"{name} is {table[name][index]}. {cure}")
