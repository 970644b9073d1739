"""The list of phrases that `corpus.phrases` names."""

import re
from pathlib import Path

from conf.errors import UserError
from udfs.corpus.tokenizer import JOINER, as_one_word
from udfs.reading.headers import key_of
from udfs.reading.rows import ROWS_TO_A_HEADER, Row, read_rows
from udfs.tables.cells import filled, is_comment

_HEADERS = {"phrase", "phrases", "expression", "expressions", "mwe", "word", "words"}
_REMARK = re.compile(r"\s#.*")
_DELIMITER = re.compile(r"[,;|\t]")


def read_phrase_list(path: Path | str, encoding: str = "utf-8") -> frozenset[str]:
    r"""The phrases of a table's `phrase` column or, with no such header, of a list with one on each line.

    Each comes spelt with underscores. An entry of one word is a word already, and is passed over.

    Args:
        path: a plain list or a table.
        encoding: that of a text file.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "phrases.txt")
    ...     _ = path.write_text("New York\nso-called  # an adjective\niron_maiden\n")
    ...     sorted(read_phrase_list(path))
    ['iron_maiden', 'new_york', 'so_called']
    """
    path = Path(path)
    rows = read_rows(path, encoding, lambda cells: _phrase_column(cells) is not None)
    phrases = set()
    for number, cells in _entries([row for row in rows if not is_comment(row[1])]):
        entry = _REMARK.sub("", ",".join(filled(cells))).strip(" ,;|\t")
        if _DELIMITER.search(entry):
            raise UserError(
                f"{path}, row {number} has {entry!r}, which is not one phrase. Give each phrase a line, "
                "with spaces between its words, or name their column `phrase` in a header."
            )
        phrases.add(as_one_word(entry))
    found = frozenset(phrase for phrase in phrases if JOINER in phrase)
    if not found:
        raise UserError(f"{path} has no phrase of two or more words. Give one a line, as in: new york.")
    return found


def _entries(rows: list[Row]) -> list[Row]:
    """Below a header, each row's cell in the column of phrases. With no header, the whole rows."""
    for place, (_, header) in enumerate(rows[:ROWS_TO_A_HEADER]):
        column = _phrase_column(header)
        # Further down a plain list, "phrase" is an entry of one word, and what lies above it is no title.
        if column is not None and (place == 0 or len(filled(header)) > 1):
            return [(number, cells[column : column + 1]) for number, cells in rows[place + 1 :]]
    return rows


def _phrase_column(cells: list[str]) -> int | None:
    keys = list(map(key_of, cells))
    for name in sorted(_HEADERS):  # so "word" serves only where there is no other
        if name in keys:
            return keys.index(name)
    return None
