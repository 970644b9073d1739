"""Wikipedia as the program WikiExtractor writes it: pages between <doc> lines, or pages as JSON objects."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.corpus.layouts.entities import unescaped
from udfs.corpus.layouts.plain import documents_in
from udfs.reading.text import read_lines

# It looks like XML but is not: older versions leave & and < in the text as they are.
PAGE_START = re.compile(
    r'\s*<doc id="[^"]*"(?: \w+="[^"]*")*? url="[^"]*" title="(.*)">[ \t]*$', re.MULTILINE
)
_LEFTOVER_TAG = re.compile(
    r"</?(?:a|b|i|br|div|span|ref|nowiki|poem|section|templatestyles|onlyinclude|includeonly|noinclude)"
    r"(?: +[\w-]+ ?=[^<>]*)? ?/?>|__[A-Z]+__"
)


def read(path: Path, settings: CorpusSettings) -> Iterator[str]:
    """A document for each page of the file at `path`; under "lines" or "paragraphs", for each paragraph."""
    layout = "lines" if settings.layout == "paragraphs" else settings.layout  # a paragraph is one line here
    for (_, title), lines in groupby(_numbered(path, settings), key=itemgetter(0)):
        yield from documents_in(page_lines((line for _, line in lines), title), layout, path)


def is_page(record: Mapping[str, object]) -> bool:
    """Whether a JSON object is one of WikiExtractor's, whose addresses end in the page's number."""
    return "title" in record and "?curid=" in str(record.get("url"))


def page_lines(lines: Iterable[str], title: str) -> Iterator[str]:
    """A page's `lines` without leftover tags, and without the `title` that some versions put first."""
    for place, line in enumerate(filter(None, map(str.strip, lines))):
        text = unescaped(line)
        if place > 0 or text != unescaped(title):
            yield _LEFTOVER_TAG.sub(" ", text) if "<" in text or "__" in text else text


def _numbered(path: Path, settings: CorpusSettings) -> Iterator[tuple[tuple[int, str], str]]:
    """Each line of text, after its page's first line number and title."""
    page = None
    for number, line in enumerate(read_lines(path, settings.encoding), 1):
        if start := PAGE_START.match(line):
            page = number, start[1]
        elif line.strip() == "</doc>":
            page = None
        elif page:
            yield page, line
        elif line.strip():
            raise UserError(
                f'{path}, line {number} lies outside a page, which starts with <doc id="" url="" title="">. '
                "Mend the line, or give another --layout."
            )
