"""Records with a text column: JSON Lines, CSV and its kin, and Parquet. A record is a document."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.corpus.layouts import wikiextractor
from udfs.corpus.layouts.gutenberg import without_licence
from udfs.corpus.layouts.raw import joined
from udfs.reading.headers import key_of, open_table
from udfs.reading.rows import open_parquet
from udfs.reading.text import read_lines

_CURE = "Name the one that holds the text with the setting corpus.text_column."
_LINE_END = re.compile(r"[\r\n]+")
_BATCH_ROWS = 256


def read_jsonl(path: Path, settings: CorpusSettings) -> Iterator[str]:
    """The text field of the JSON object on each line of the file at `path`."""
    for number, line in enumerate(read_lines(path, settings.encoding), 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            record = json.loads(line.strip(), strict=False)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise UserError(f"{where} is not a JSON object. The jsonl layout has one whole object a line.")
        name = settings.text_column if settings.text_column in record else _find(record, settings, where)
        text = _text(record[name], path, where)
        if wikiextractor.is_page(record):
            text = joined(wikiextractor.page_lines(text.split("\n"), str(record["title"])), path)
        yield text.encode("utf-8", "replace").decode()  # JSON can spell half of an emoji, which UTF-8 cannot


def read_csv(path: Path, settings: CorpusSettings) -> Iterator[str]:
    """The text cell of each row of the delimited text or workbook at `path`."""
    header, rows = open_table(path, [settings.text_column], settings.encoding, _CURE)
    place = header.index(_find(header, settings, str(path)))
    for _, cells in rows:
        yield _text(cells[place], path, str(path))


def read_parquet(path: Path, settings: CorpusSettings) -> Iterator[str]:
    """The text cell of each row of the Parquet file at `path`."""
    with open_parquet(path) as file:
        name = _find(file.schema_arrow.names, settings, str(path))
        for batch in file.iter_batches(_BATCH_ROWS, columns=[name], use_threads=False):
            for value in batch.column(0).to_pylist():
                yield _text(value, path, str(path))


def _find(names: Iterable[str], settings: CorpusSettings, where: str) -> str:
    found = [name for name in names if key_of(name) == key_of(settings.text_column)]
    if len(found) != 1:
        listed = ", ".join(names)[:200]
        raise UserError(f"{where} needs one column '{settings.text_column}', and has: {listed}. {_CURE}")
    return found[0]


def _text(value: object, path: Path, where: str) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        raise UserError(f"{where}: the text column holds {str(value)[:40]}, which is not a string. {_CURE}")
    if "\n" in value or "\r" in value:
        return joined(without_licence(_LINE_END.split(value)), path)
    return joined([value], path)
