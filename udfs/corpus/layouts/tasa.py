"""The TASA corpus, in the three forms that circulate: bracketed headers, <ID> headers, or no headers."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from conf.schema import CorpusSettings
from udfs.corpus.layouts.raw import joined
from udfs.reading.text import glimpse, read_lines

# [Smith01.02.03] [P#=2] [DRP=55.1] [Science=Yes], or <ID="Smith01.02.03" P=2 DRP=55.1 Genre="Science">
_HEADER = re.compile(
    r"\s*(?:(?:\[[^][]*\]\s*){1,4}\[\s*(?:DRP|P#)\s*=[^][]*\](?:\s*\[(?!S\])[^][]*\])*|<ID\s*=[^>]*>?)",
    re.IGNORECASE,
)
_SENTENCE_MARK = re.compile(r"^\s*\[s\]|\[S\]")


def has_headers(start: str) -> bool:
    """Whether `start`, the first part of a file, has a header."""
    if "=" not in start:
        return False
    return any(map(_HEADER.match, start.split("\n")))


def read(path: Path, settings: CorpusSettings) -> Iterator[str]:
    """The documents of the file at `path`, without headers and sentence marks."""
    for _, lines in groupby(_numbered(path, settings), key=itemgetter(0)):
        yield joined((line for _, line in lines), path)


def _numbered(path: Path, settings: CorpusSettings) -> Iterator[tuple[int, str]]:
    """Each line's text, with the number of its document."""
    document, wrapped = 0, has_headers(glimpse(path, settings.encoding))
    for line in read_lines(path, settings.encoding):
        if header := _HEADER.match(line):
            line, wrapped = line[header.end() :], True
        if header or not wrapped:
            document += 1
        yield document, _SENTENCE_MARK.sub(" ", line) if "[" in line else line
