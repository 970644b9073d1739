"""Cells that hold words."""

import re
from pathlib import Path

from conf.errors import UserError
from udfs.corpus.tokenizer import words_of

# Neither a spreadsheet's error value, such as #REF!, nor a row's label, such as #12.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?]|\d+\s*$)")


def one_word(cell: str) -> str:
    """A cell's word as the tokenizer spells it. Anything but one word is a UserError.

    >>> one_word(" Didn’t")
    "didn't"
    """
    words = words_of(cell)
    if len(words) != 1 or cell.lstrip().startswith("#"):
        raise UserError(
            f"{cell.strip()!r} is not one word. Give one run of letters, with no space or hyphen."
        )
    return words[0]


def distinct_words(cells: list[tuple[int, str]], path: Path) -> list[str]:
    """The word in each of `cells`, which come with their row numbers in `path`. None may come twice."""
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


def filled(cells: list[str]) -> list[str]:
    """Those of a row's `cells` that are not blank."""
    return [cell for cell in cells if cell.strip()]


def is_comment(cells: list[str]) -> bool:
    """Whether a row's `cells` start with #."""
    return _COMMENT.match(cells[0]) is not None


def spaced_words(text: str) -> list[str]:
    """The parts of `text`, between spaces, that hold a word.

    >>> spaced_words("so-called - list")
    ['so-called', 'list']
    """
    return [part for part in text.split() if words_of(part)]
