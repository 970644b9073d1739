"""Tables of words: pairs, homonyms and word lists."""

import re
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from conf.errors import UserError
from udfs.arrays import Bools, Floats
from udfs.corpus.files import extension_of, read_lines
from udfs.corpus.tokenizer import words_of
from udfs.tables.numbers import numbers_in
from udfs.tables.reader import Table, below, key_of, naming, read_table
from udfs.tables.rows import PARQUET, ROWS_TO_A_HEADER, WORKBOOKS, Row, read_rows

_PAIR_HEADERS = [
    ("dominant", "subordinate"),
    ("dominantword", "subordinateword"),
    ("first", "second"),
    ("firstword", "secondword"),
    ("0", "1"),  # pandas and R give these names to columns that have none
    ("v1", "v2"),
    ("x1", "x2"),
    *((stem + a, stem + b) for stem in ("word", "w", "") for a, b in ("12", "ab")),
]
_LIST_HEADERS = {"word", "words", "homonym", "homonyms", "stopword", "stopwords"}
_EDOM_SHARES = [f"p{meaning}" for meaning in range(1, 7)]
_EDOM_COLUMNS = ["word", "isHomograph", "wf", *_EDOM_SHARES]
_REMARK = re.compile(r"[#|].*")  # the Snowball stop lists mark theirs with a bar
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")  # not the error values of a spreadsheet, such as #REF!


class Homonyms(NamedTuple):
    words: list[str]
    per_million: Floats
    dominance: Floats  # the larger meaning's share of the top two
    known: frozenset[str]  # every word in the file, the homographs that `words` leaves out too


def one_word(cell: str) -> str:
    """A cell's word as the tokenizer spells it."""
    words = words_of(cell)
    if len(words) != 1 or cell.lstrip().startswith("#"):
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
    words = _distinct_words(list(zip(table.rows, table["word"], strict=True)), table.path)
    if not kept.any():
        raise UserError(f"{path} has only homographs. Give some rows whose isHomograph is 0.")
    homonyms = [word for word, keep in zip(words, kept, strict=True) if keep]
    return Homonyms(homonyms, per_million[kept], dominance[kept], frozenset(words))


def read_word_list(path: Path | str, encoding: str = "utf-8") -> frozenset[str]:
    """The words of a table's `word` column or, with no such header, all words outside comments."""
    path = Path(path)
    rows = [cells for _, cells in read_rows(path, encoding, lambda cells: bool(_list_column(cells)))]
    rows = [cells for cells in rows if not _COMMENT.match(cells[0])]
    titles = len(list(takewhile(_is_phrase, rows)))
    header = rows[titles] if titles + 1 < len(rows) else []
    # Below several lines of words, a lone "word" is one more of them.
    if (column := _list_column(header)) and (titles < 2 or len(header) > 1):
        entries = [" ".join(cells[column[0] : column[0] + 1]) for cells in rows[titles + 1 :]]
    elif extension_of(path) in PARQUET:
        entries = [" ".join(cells) for cells in rows[1:]]
    elif extension_of(path) in WORKBOOKS:
        entries = [" ".join(cells) for cells in rows]
    else:
        entries = list(read_lines(path, encoding))
    lines = [words for entry in entries if (words := words_of(_REMARK.sub("", entry)))]
    if len(lines) > 2 and all(len(words) == 1 for words in lines[1:]) and len(lines[0]) > 1:  # a title
        del lines[0]
    if not lines:
        raise UserError(f"{path} has no words. Give a word a line.")
    return frozenset(word for words in lines for word in words)


def _list_column(cells: list[str]) -> list[int]:
    return [place for place, cell in enumerate(cells) if key_of(cell) in _LIST_HEADERS]


def _is_phrase(cells: list[str]) -> bool:
    return len(_filled(cells)) == 1 and len(words_of(_REMARK.sub("", " ".join(cells)))) > 1


def _pair_rows(path: Path, encoding: str) -> list[Row]:
    """The cells that should hold the pairs."""
    rows = list(read_rows(path, encoding, lambda cells: bool(_pair_columns(cells))))
    rows = [(number, cells) for number, cells in rows if not _COMMENT.match(cells[0]) or _pair_columns(cells)]
    if all(len(_filled(cells)) == 1 for _, cells in rows):  # words with only spaces between them
        rows = [(number, "".join(cells).split()) for number, cells in rows]
    for start, (number, header) in enumerate(rows[:ROWS_TO_A_HEADER]):
        # Right below another pair, "first, second" is a pair as well.
        in_list = (
            start and rows[start - 1][0] == number - 1 and _is_pair(rows[start - 1][1]) and _is_pair(header)
        )
        if (places := _pair_columns(header)) and not in_list:
            body = list(below(header, iter(rows[start + 1 :]), path))
            keys = list(map(key_of, header))
            if "sim" in keys and len({cells[keys.index("sim")] for _, cells in body}) > 1:
                raise UserError(f"{path} holds the pairs of several simulations. Keep the rows of one sim.")
            return [(number, _filled([cells[place] for place in places])) for number, cells in body]
    rows = [(number, _filled(cells)) for number, cells in rows if number]
    titles = list(takewhile(lambda row: _is_phrase(row[1]), rows))
    # With no blank row below it, a title of two words may be a pair that lost its delimiter.
    apart = 0 < len(titles) < len(rows) and rows[len(titles)][0] > titles[-1][0] + 1
    return rows[len(titles) :] if apart or all(len(words_of(cells[0])) > 2 for _, cells in titles) else rows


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
