"""Choosing a file's layout, from the settings, its extension and its first part."""

import re
from pathlib import Path

from conf.schema import CorpusSettings
from udfs.corpus.demo import DEMO_FILE
from udfs.corpus.layouts import tasa, wikiextractor
from udfs.corpus.layouts.elements import INLINE
from udfs.reading.rows import PARQUET, WORKBOOKS
from udfs.reading.text import extension_of, glimpse

PLAIN = ("lines", "paragraphs", "files")

_EXTENSIONS = {
    **dict.fromkeys([".conllu", ".conll"], "conllu"),
    **dict.fromkeys([".srt", ".vtt"], "subtitles"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv", *WORKBOOKS], "csv"),
    **dict.fromkeys(PARQUET, "parquet"),
}
_FIRST_ELEMENT = re.compile(
    r"\s*+((?:<\?.*?\?>\s*|<!--.*?-->\s*|<![^>]*>\s*)*+)<([A-Za-z][\w.:-]*)[\s>/]", re.S
)
_DECLARED = re.compile(r"\s*<(\?xml|!DOCTYPE)", re.IGNORECASE)
_HTML_DOCTYPE = re.compile(r"<!DOCTYPE\s+html", re.IGNORECASE)
_HTML_STARTS = {"html", "head", "meta", "body", "div", "p", "h1", "h2", "article", "section"}
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
_CONLLU_ROW = re.compile(r"\s*(#.*\n+)*+1(-\d+)?(\t[^\t\n]+){9}\n")


def layout_of(path: Path, settings: CorpusSettings) -> str:
    """The layout of the file at `path`: one of `conf.schema.Layout`, or "wikipedia" for a MediaWiki dump.

    Markup is never read as plain text. For a file that has it, a PLAIN layout in the `settings` only says
    what a document is.
    """
    if path.name == DEMO_FILE:
        return "wikipedia"
    if settings.path == "chilit":
        return "chilit"
    if settings.layout != "auto" and settings.layout not in PLAIN:
        return settings.layout
    extension = extension_of(path)
    if settings.layout == "auto" and extension in _EXTENSIONS:
        return _EXTENSIONS[extension]
    start = glimpse(path, settings.encoding)
    if markup := _markup_in(start, extension):
        return markup
    if settings.layout != "auto":
        return settings.layout
    if _JSON_OBJECT.match(start):
        return "jsonl"
    if _CONLLU_ROW.match(start):
        return "conllu"
    return "tasa" if tasa.has_headers(start) else "lines"


def _markup_in(start: str, extension: str) -> str | None:
    """The kind of markup that a file with this `start` has, if any."""
    if wikiextractor.PAGE_START.match(start):
        return "wikiextractor"
    first = _FIRST_ELEMENT.match(start)
    name = first[2].lower() if first else ""
    if name == "mediawiki":
        return "wikipedia"
    if (
        extension in (".html", ".htm", ".xhtml")
        or name == "html"
        or (first and _HTML_DOCTYPE.search(first[1]))
    ):
        return "html"
    if extension in (".xml", ".tei") or _DECLARED.match(start):
        return "xml"
    # Plain text may start with <i>, with <unk>, or with a speaker's name in angle brackets.
    if not name or name in INLINE or "</" not in start:
        return None
    return "html" if name in _HTML_STARTS else "xml"
