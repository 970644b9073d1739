"""A user's own pseudo-homonyms: a table with the words of one in each row."""

from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from conf.errors import UserError
from udfs.corpus.tokenizer import as_one_word
from udfs.reading.headers import below, key_of
from udfs.reading.rows import ROWS_TO_A_HEADER, Row, read_rows
from udfs.tables.cells import distinct_words, filled, is_comment, is_one_word, spaced_words
from udfs.tables.reader import columns_of

MAX_WORDS = 8

_PLACES = range(1, 100)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
_LETTERS = list("abcdefghi")
_WORD_N = [f"word{n}" for n in _PLACES]
# The ways to name the columns of words, as `key_of` spells them. The first that a header has is used.
_NAMINGS = [
    ["dominant", "subordinate", *_WORD_N[2:]],
    ["dominantword", "subordinateword", *_WORD_N[2:]],
    _WORD_N,
    _ORDINALS,
    [f"{ordinal}word" for ordinal in _ORDINALS],
    [f"word{letter}" for letter in _LETTERS],
    [f"w{letter}" for letter in _LETTERS],
    _LETTERS,
    [f"w{n}" for n in _PLACES],
    [f"v{n}" for n in _PLACES],  # R and pandas give these names to columns that have none
    [f"x{n}" for n in _PLACES],
    [str(n - 1) for n in _PLACES],
    [str(n) for n in _PLACES],
]


class PairTable(NamedTuple):
    """The pseudo-homonyms that a user gives.

    Attributes:
        words: for each row, its 2 to 8 words, as the tokenizer spells them.
        columns: the table's further columns by name, with a cell for each row. Empty without a header.
    """

    words: list[tuple[str, ...]]
    columns: dict[str, list[str]]


def read_pair_table(path: Path | str, encoding: str = "utf-8") -> PairTable:
    r"""Reads two to eight words a row, with or without a header. No word may come twice.

    An earlier run's pairs.parquet serves too. Its further columns describe that run, so only `condition` is
    kept, and only if it varies.

    Args:
        path: the table.
        encoding: that of a text file.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "pairs.csv")
    ...     _ = path.write_text("word1,word2,word3,set\ncat,pen,,a\nhen,cup,sky,b\n")
    ...     read_pair_table(path)
    PairTable(words=[('cat', 'pen'), ('hen', 'cup', 'sky')], columns={'set': ['a', 'b']})
    """
    path = Path(path)
    rows = list(read_rows(path, encoding, _is_header))
    rows = [(number, cells) for number, cells in rows if not is_comment(cells) or _is_header(cells)]
    spaced = all(len(filled(cells)) == 1 for _, cells in rows)  # words with only spaces between them
    if spaced:
        rows = [(number, "".join(cells).split()) for number, cells in rows]
    start = _header_in(rows, path)
    if start is None:
        return PairTable(_words_in(_without_header(rows, spaced, path), path), {})
    entries, columns = _below_header(rows[start][1], rows[start + 1 :], path)
    return PairTable(_words_in(entries, path), columns)


def _word_columns(header: list[str]) -> list[int]:
    """The places of the columns of words, in the words' order; none if this row is not a header."""
    keys = list(map(key_of, header))
    namings = [_WORD_N, *_NAMINGS] if "word3" in keys else _NAMINGS
    for names in namings:
        if names[0] in keys and names[1] in keys:
            return [keys.index(name) for name in names if name in keys]
    return []


def _is_header(cells: list[str]) -> bool:
    return bool(_word_columns(cells))


def _header_in(rows: list[Row], path: Path) -> int | None:
    """The header's place. What lies above it is dropped as a title, so that must not look like pairs."""
    for place, (number, cells) in enumerate(rows[:ROWS_TO_A_HEADER]):
        if not _is_header(cells):
            continue
        above = [row for row in rows[:place] if _could_be_words(row[1])]
        if not above:
            return place
        set_apart = len(above) == 1 and above[0][0] < number - 1
        if _could_be_words(cells) and not set_apart:
            continue  # below other pairs, "first, second" is a pair too
        raise UserError(
            f"{path}, row {above[0][0]} has {', '.join(filled(above[0][1]))!r}, above what may be a header "
            f"in row {number}. Put # before a title, or put a header such as word1,word2 above all the pairs."
        )
    return None


def _could_be_words(cells: list[str]) -> bool:
    """A row of nothing but phrases is taken for a title if it has a capital."""
    cells = filled(cells)
    if len(cells) < 2 or not all(map(is_one_word, cells)) or any(map(str.isdigit, "".join(cells))):
        return False
    return "".join(cells).islower() or any(len(spaced_words(cell)) == 1 for cell in cells)


def _without_header(rows: list[Row], spaced: bool, path: Path) -> list[Row]:
    rows = [(number, filled(cells)) for number, cells in rows if number > 0]  # Parquet's names are row 0
    titles = list(takewhile(lambda row: len(row[1]) == 1 and len(spaced_words(row[1][0])) > 1, rows))
    # With no blank row below it, a title of two words may be a pair that lost its delimiter.
    set_apart = 0 < len(titles) < len(rows) and rows[len(titles)][0] > titles[-1][0] + 1
    if set_apart or all(len(spaced_words(cells[0])) > 2 for _, cells in titles):
        rows = rows[len(titles) :]
    for number, cells in rows:
        if len(cells) > 2 and spaced and len(cells) != len(rows[-1][1]):
            raise UserError(
                f"{path}, row {number} has {' '.join(cells)!r}, which may be a title. "
                "Put # before a title, or commas between the words of each row."
            )
    return rows


def _below_header(header: list[str], rows: list[Row], path: Path) -> tuple[list[Row], dict[str, list[str]]]:
    """Each row's cells of words, and the further columns."""
    places = _word_columns(header)
    keys = list(map(key_of, header))
    for place in places:
        if keys.count(keys[place]) > 1:
            raise UserError(f"{path} has two columns named '{header[place].strip()}'. Rename or remove one.")
    body = list(below(header, iter(rows), path))
    entries = [(number, _word_cells([cells[place] for place in places])) for number, cells in body]

    # R and pandas write their row numbers in a first column that has no name.
    others = [
        place for place in range(len(header)) if place not in places and (place > 0 or header[0].strip())
    ]
    columns = columns_of(
        [header[place].strip() for place in others],
        [(number, [cells[place].strip() for place in others]) for number, cells in body],
    )
    by_key = {key_of(name): cells for name, cells in columns.items()}
    if len(set(by_key.get("sim", []))) > 1:
        raise UserError(f"{path} holds the pairs of several simulations. Keep the rows of one sim.")
    conditions = by_key.get("condition", [])
    if conditions:
        _check_conditions(entries, conditions, path)
    if "sim" in by_key and "pair" in by_key:  # an earlier run's table
        columns = {"condition": conditions} if len(set(conditions)) > 1 else {}
    return entries, columns


def _word_cells(cells: list[str]) -> list[str]:
    """A row's words. R writes NA where a row has no third word."""
    return filled(cells[:2]) + [cell for cell in filled(cells[2:]) if cell.strip() != "NA"]


def _check_conditions(entries: list[Row], conditions: list[str], path: Path) -> None:
    first_condition: dict[str, str] = {}
    for (_, cells), condition in zip(entries, conditions, strict=True):
        for word in map(as_one_word, cells):
            if first_condition.setdefault(word, condition) != condition:
                raise UserError(
                    f"{path} holds the pairs of several conditions, and '{word}' is in more than one. "
                    "Keep the rows of one condition."
                )


def _words_in(entries: list[Row], path: Path) -> list[tuple[str, ...]]:
    if not entries:
        raise UserError(f"{path} has no pairs. Give 2 to {MAX_WORDS} words a row.")
    cure = "Name the columns of words word1, word2 and so on, in a header."
    for number, cells in entries:
        where = f"{path}, row {number} has {', '.join(cells)!r}"
        if not 2 <= len(cells) <= MAX_WORDS:
            raise UserError(f"{where}, not 2 to {MAX_WORDS} words. Give each word a cell. {cure}")
        if len(cells) > 2 and any(cell.strip().isdigit() for cell in cells):
            raise UserError(f"{where}, in which a number may be a label or a count. {cure}")
    words = iter(distinct_words([(number, cell) for number, cells in entries for cell in cells], path))
    return [tuple(next(words) for _ in cells) for _, cells in entries]
