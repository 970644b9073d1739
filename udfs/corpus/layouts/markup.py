"""XML (TEI, the BNC and any other) and HTML, parsed by lxml."""

import re
from collections.abc import Iterable, Iterator
from html.entities import html5
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from lxml import etree

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.corpus.layouts.elements import Paragraphs
from udfs.corpus.layouts.gutenberg import without_licence
from udfs.corpus.layouts.plain import documents_in
from udfs.corpus.layouts.raw import RawDocument
from udfs.reading.text import check_encoding, glimpse, read_lines

_DECLARED_ENCODING = re.compile(r"""<(?:\?xml[^>]*encoding|meta[^>]*charset)\s*=\s*["']?([\w-]+)""", re.I)
_DECLARATION = re.compile(r"<\?xml\s[^>]*\?>")
_NAMED_ENTITY = re.compile(r"&(\w+;)")
_BATCH_CHARACTERS = 2048


def read(path: Path, settings: CorpusSettings, html: bool) -> Iterator[RawDocument]:
    """The documents of an XML or HTML file, without markup or headers, and with their words' tags.

    Args:
        path: the file. It is one document, unless it holds several elements such as <TEI> or <doc>.
        settings: under the layouts "paragraphs" and "lines", each paragraph is a document.
        html: whether to parse it as HTML, which forgives mistakes, or as XML, which does not.
    """
    target = Paragraphs(html, by_sentence=settings.layout == "lines")
    layout = "paragraphs" if settings.layout == "lines" else settings.layout
    for _, paragraphs in groupby(_paragraphs(path, settings, html, target), key=itemgetter(0)):
        lines = without_licence(_lines_of(text for _, text in paragraphs))
        for text in documents_in(lines, layout, path):
            yield RawDocument(text, tags=target.tags.copy())
            target.tags.clear()


def read_start(path: Path, settings: CorpusSettings, html: bool) -> None:
    """Parses only the first part of a file, to find its mistakes. The arguments are those of `read`."""
    parser = _parser(html, Paragraphs(html, by_sentence=False))
    _feed(parser, next(_source(path, settings, html))[:_BATCH_CHARACTERS], path)


def _paragraphs(
    path: Path, settings: CorpusSettings, html: bool, target: Paragraphs
) -> Iterator[tuple[int, str]]:
    parser = _parser(html, target)
    for text in _source(path, settings, html):
        _feed(parser, text, path)
        yield from target.finished
        target.finished.clear()
    _feed(parser, None, path)
    yield from target.finished


def _lines_of(paragraphs: Iterable[str]) -> Iterator[str]:
    """The paragraphs as plain text has them: with a blank line after each, and none inside."""
    for paragraph in paragraphs:
        yield from (" ".join(line.split()) for line in paragraph.split("\n") if line.strip())
        yield ""


def _parser(html: bool, target: Any) -> Any:
    return etree.HTMLParser(target=target) if html else etree.XMLParser(target=target)


def _feed(parser: Any, text: str | None, path: Path) -> None:
    """Gives the parser more text or, with None, the end of the file."""
    try:
        if text is None:
            parser.close()
        else:
            parser.feed(text)
    except etree.XMLSyntaxError as error:
        raise _malformed(path, str(error.msg)) from None
    if isinstance(parser, etree.XMLParser):
        for entry in parser.feed_error_log:
            if "UNDECLARED_ENTITY" in entry.type_name:  # lxml would leave it out of its word
                raise _malformed(path, f"{entry.message}, line {entry.line}")


def _malformed(path: Path, reason: str) -> UserError:
    return UserError(
        f"{path} is not well-formed XML: {reason}. Mend it, or give --layout html, which forgives mistakes."
    )


def _source(path: Path, settings: CorpusSettings, html: bool) -> Iterator[str]:
    """A file's text for the parser, in batches of lines.

    XML must be one element, but corpora often are a series of them, so one more is put around the file.
    """
    start = glimpse(path, settings.encoding)
    wrap = not html and "<!DOCTYPE" not in start
    batch, size = ["<file>" if wrap else ""], 0
    for line in read_lines(path, _encoding_of(start, settings)):
        batch.append(line + "\n")
        size += len(line)
        if size >= _BATCH_CHARACTERS:
            yield _prepared("".join(batch))
            batch, size = [], 0
    yield _prepared("".join(batch)) + ("</file>" if wrap else "\n")


def _encoding_of(start: str, settings: CorpusSettings) -> str:
    """The encoding that the file declares, or else the corpus's."""
    declared = _DECLARED_ENCODING.search(start)
    if not declared:
        return settings.encoding
    if declared[1].lower().startswith("utf"):  # UTF-16 has a byte-order mark, which wins
        return "utf-8"
    try:
        return check_encoding(declared[1])
    except UserError:
        return settings.encoding


def _prepared(text: str) -> str:
    """The text is decoded already, so its declaration goes. HTML's entities, unknown to XML, get numbers."""
    return _NAMED_ENTITY.sub(_numbered, _DECLARATION.sub("", text))


def _numbered(entity: re.Match[str]) -> str:
    if entity[1] not in html5:
        return entity[0]
    return "".join(f"&#{ord(character)};" for character in html5[entity[1]])
