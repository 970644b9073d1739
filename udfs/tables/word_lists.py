"""Lists of words, such as stop words."""

import re
from pathlib import Path

from conf.errors import UserError
from udfs.corpus.tokenizer import words_of
from udfs.reading.headers import key_of
from udfs.reading.rows import PARQUET, WORKBOOKS, read_rows
from udfs.reading.text import extension_of, read_lines
from udfs.tables.cells import filled, is_comment, one_word, spaced_words

_HEADERS = {"word", "words", "homonym", "homonyms", "stopword", "stopwords"}
_ROWS_TO_A_HEADER = 10
_BETWEEN_ENTRIES = re.compile(r"[\s,;|]+")
_REMARK = re.compile(r"(#|(?<!\S)\||\|(?!\S)).*")  # the Snowball stop lists mark theirs with a bar


def read_word_list(path: Path | str, encoding: str = "utf-8") -> frozenset[str]:
    """The words of a table's `word` column or, with no such header, all words outside comments.

    An entry is one word or phrase, so "so-called" gives `so_called`, and neither "so" nor "called".

    Args:
        path: a plain list or a table.
        encoding: that of a text file.
    """
    path = Path(path)
    rows = [cells for _, cells in read_rows(path, encoding, lambda cells: _word_column(cells) is not None)]
    rows = [cells for cells in rows if not is_comment(cells)]
    if found := _header_in(rows, path):
        row, column = found
        entries = [cells[column] for cells in rows[row + 1 :] if column < len(cells)]
    elif extension_of(path) in PARQUET:
        entries = _entries_in([",".join(cells) for cells in rows[1:]])
    elif extension_of(path) in WORKBOOKS:
        entries = _entries_in(_without_title([",".join(filled(cells)) for cells in rows], path))
    else:
        entries = _entries_in(_without_title(list(read_lines(path, encoding)), path))
    entries = [_REMARK.sub("", entry) for entry in entries]
    try:
        words = frozenset(one_word(entry) for entry in entries if words_of(entry))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    if not words:
        raise UserError(f"{path} has no words. Give a word a line.")
    return words


def _entries_in(lines: list[str]) -> list[str]:
    return [entry for line in lines for entry in _BETWEEN_ENTRIES.split(_REMARK.sub("", line))]


def _header_in(rows: list[list[str]], path: Path) -> tuple[int, int] | None:
    """The row and column of a table's header `word`. In a plain list, "word" is one more of the words."""
    for row, cells in enumerate(rows[:-1][:_ROWS_TO_A_HEADER]):
        column = _word_column(cells)
        if column is None:
            continue
        above = [filled(title) for title in rows[:row]]
        if len(cells) == 1:
            is_header = row == 0 or (row == 1 and _is_phrase(above[0]))
            return (row, column) if is_header else None
        if all(len(title) == 1 for title in above):
            return row, column
        raise UserError(
            f"{path} has the row {', '.join(cells)!r}, which may be a header or words of the list. "
            "Put # before the rows above a header, or give each word a line."
        )
    return None


def _without_title(lines: list[str], path: Path) -> list[str]:
    """In a list of an entry a line, a first line of several words is a title, if it looks like one."""
    lines = [_REMARK.sub("", line).strip() for line in lines]
    lines = [line for line in lines if words_of(line)]
    if len(lines) < 3 or len(spaced_words(lines[0])) == 1:
        return lines
    first, *entries = lines
    if any(len(spaced_words(entry)) > 1 for entry in entries):
        return lines
    lower_case = sum(entry.islower() for entry in entries) > len(entries) / 2
    if first.endswith(":") or (first[0].isupper() and lower_case):
        return entries
    raise UserError(
        f"{path} starts with {first!r}, which may be a title or words of the list. "
        "Put # before a title, or give each word a line."
    )


def _word_column(cells: list[str]) -> int | None:
    for place, cell in enumerate(cells):
        if key_of(cell) in _HEADERS:
            return place
    return None


def _is_phrase(cells: list[str]) -> bool:
    return len(spaced_words(_REMARK.sub("", " ".join(cells)))) > 1
