"""Choosing a file's layout, and reading it."""

from collections.abc import Callable, Iterator
from pathlib import Path

from conf.schema import CorpusSettings
from udfs.corpus.built_in import read_books
from udfs.corpus.demo import DEMO_FILE
from udfs.corpus.files import extension_of
from udfs.corpus.layouts import conllu, plain, records, subtitles, tasa, wikipedia
from udfs.corpus.layouts.raw import RawDocument
from udfs.tables.rows import PARQUET, WORKBOOKS

_READERS: dict[str, Callable[[Path, CorpusSettings], Iterator[str | RawDocument]]] = {
    "lines": plain.by_line,
    "paragraphs": plain.by_paragraph,
    "files": plain.whole,
    "tasa": tasa.read,
    "conllu": conllu.read,
    "subtitles": subtitles.read,
    "jsonl": records.read_jsonl,
    "csv": records.read_csv,
    "parquet": records.read_parquet,
    "wikipedia": wikipedia.read,
    "chilit": read_books,
}
_EXTENSIONS = {
    **dict.fromkeys([".conllu", ".conll"], "conllu"),
    **dict.fromkeys([".srt", ".vtt"], "subtitles"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv", *WORKBOOKS], "csv"),
    **dict.fromkeys(PARQUET, "parquet"),
}


def layout_of(path: Path, settings: CorpusSettings) -> str:
    """The layout of one file. `auto` goes by the extension, then by a TASA header, else takes `lines`."""
    if path.name == DEMO_FILE:
        return "wikipedia"
    if settings.path == "chilit":
        return "chilit"
    if settings.layout != "auto":
        return settings.layout
    return _EXTENSIONS.get(extension_of(path)) or ("tasa" if tasa.has_headers(path, settings) else "lines")


def read_documents(path: Path, layout: str, settings: CorpusSettings) -> Iterator[RawDocument]:
    """A file's documents, in order, without the blank ones."""
    for found in _READERS[layout](path, settings):
        document = RawDocument(found.strip()) if isinstance(found, str) else found
        if document.text:
            yield document
