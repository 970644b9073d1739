"""Plain text: a document a line, a paragraph or a file."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from conf.schema import CorpusSettings
from udfs.corpus.files import read_lines
from udfs.corpus.layouts.raw import joined


def by_line(path: Path, settings: CorpusSettings) -> Iterator[str]:
    return read_lines(path, settings.encoding)


def by_paragraph(path: Path, settings: CorpusSettings) -> Iterator[str]:
    for _, lines in groupby(map(str.strip, by_line(path, settings)), key=bool):
        yield joined(lines, path)


def whole(path: Path, settings: CorpusSettings) -> Iterator[str]:
    yield joined(by_line(path, settings), path)
