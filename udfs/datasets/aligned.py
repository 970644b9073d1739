"""Word-aligned parallel text: the COMTRANS sample, or the user's own."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from conf.errors import UserError
from udfs.datasets.download import contents
from udfs.reading.rows import PARQUET, ROWS_TO_A_HEADER, WORKBOOKS, read_rows
from udfs.reading.text import extension_of, read_lines
from udfs.tables.reader import key_of, read_table

_COLUMNS = ("source", "target", "alignment")
_SEPARATOR = "|||"
_LINK = re.compile(r"(\d{1,9})-(\d{1,9})")
_SPACES = re.compile(r"[ \t]+")


class AlignedSentence(NamedTuple):
    """A sentence, its translation, and which of their words correspond."""

    source: list[str]  # tokens of the language whose words are disambiguated
    target: list[str]
    links: list[tuple[int, int]]  # a source token and a target token, from 0


def read_comtrans() -> list[AlignedSentence]:
    """English sentences with their German translations."""
    lines = (contents("comtrans") / "alignment-de-en.txt").read_text(encoding="latin-1").split("\n")
    triples = (_parse(*lines[start : start + 3]) for start in range(0, len(lines) - 2, 3))
    return [
        AlignedSentence(english, german, [(e, g) for g, e in links]) for german, english, links in triples
    ]


def is_aligned(path: Path, encoding: str) -> bool:
    """Whether a user's file is parallel text, as opposed to a table of senses."""
    if _has_separators(path, encoding):
        return True
    rows = islice(read_rows(path, encoding, _is_header), ROWS_TO_A_HEADER)
    return any(_is_header(cells) for _, cells in rows)


def read_aligned(path: Path, encoding: str) -> list[AlignedSentence]:
    """Lines of `source ||| target ||| 0-0 1-2`, or a table with those three columns."""
    sentences = []
    for place, cells in _records(path, encoding):
        try:
            if len(cells) != len(_COLUMNS):
                raise UserError(f"it has {len(cells)} parts. Write source ||| target ||| 0-0 1-2.")
            sentences.append(_parse(*cells))
        except UserError as error:
            raise UserError(f"{path}, {place}: {error}") from None
    return sentences


def _records(path: Path, encoding: str) -> Iterator[tuple[str, list[str]]]:
    if _has_separators(path, encoding):
        for number, line in enumerate(read_lines(path, encoding), 1):
            if line.strip():
                yield f"line {number}", line.split(_SEPARATOR)
    else:
        table = read_table(path, _COLUMNS, encoding=encoding)
        for number, *cells in zip(table.rows, *(table[name] for name in _COLUMNS), strict=True):
            yield f"row {number}", cells


def _has_separators(path: Path, encoding: str) -> bool:
    if extension_of(path) in (*WORKBOOKS, *PARQUET):
        return False
    return _SEPARATOR in next((line for line in read_lines(path, encoding) if line.strip()), "")


def _is_header(cells: list[str]) -> bool:
    return set(_COLUMNS) <= set(map(key_of, cells))


def _parse(source: str, target: str, alignment: str) -> AlignedSentence:
    """Aligners split at plain spaces, so a no-break space lies inside a token."""
    left, right = (_SPACES.split(side.strip(" \t")) for side in (source, target))
    sentence = AlignedSentence(left, right, [])
    for link in alignment.split():
        if not (parts := _LINK.fullmatch(link)):
            raise UserError(f"{link!r} is not a link. Write pairs of token numbers, as in 0-0 1-2.")
        i, j = int(parts[1]), int(parts[2])
        if i >= len(left) or j >= len(right):
            raise UserError(
                f"the link {link} lies outside {len(left)} source and {len(right)} target tokens. "
                "Count from 0, source first, with spaces between tokens."
            )
        sentence.links.append((i, j))
    return sentence
