"""Cells that hold words."""

import re
from itertools import pairwise
from pathlib import Path

from conf.errors import UserError
from udfs.corpus.tokenizer import as_one_word, spans_of, words_of

# Neither a spreadsheet's error value, such as #REF!, nor a row's label, such as #12.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?]|\d+\s*$)")
_IN_A_PHRASE = re.compile(r"['’]?(\s+|[-‐‑\u2013_])['’]?")  # the apostrophes are those of "rock 'n' roll"


def one_word(cell: str) -> str:
    """A cell's word or phrase, as a vocabulary spells it. Anything else is a UserError.

    >>> one_word(" Didn’t"), one_word("New York")
    ("didn't", 'new_york')
    """
    if not is_one_word(cell):
        raise UserError(
            f"{cell.strip()!r} is not one word. Give a word, or a phrase with only spaces, hyphens or "
            "underscores between its words."
        )
    return as_one_word(cell)


def is_one_word(cell: str) -> bool:
    """Whether a `cell` holds one word, or several with only spaces, hyphens or underscores between them."""
    spans = spans_of(cell).tolist()
    gaps = [cell[before[1] : after[0]] for before, after in pairwise(spans)]
    return bool(spans) and all(map(_IN_A_PHRASE.fullmatch, gaps)) and not cell.lstrip().startswith("#")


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
