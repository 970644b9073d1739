"""The tagged uses of each WordNet sense in SemCor. They are read once, and kept in the user's cache."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from inspect import getfile
from pathlib import Path
from tempfile import mkdtemp

import pyarrow as pa
import pyarrow.parquet as pq
from xxhash import xxh3_128

from udfs.corpus.documents import Documents
from udfs.corpus.tokenizer import words_of
from udfs.corpus.vocabulary import Vocabulary
from udfs.datasets.download import cache_folder, download, required
from udfs.datasets.joining import join
from udfs.datasets.semcor import tagged_documents
from udfs.storage import read_parquet
from udfs.tables.sentences import Target


@dataclass(frozen=True, eq=False)
class SemcorUses:
    """SemCor, ready for look-up by sense.

    Attributes:
        texts: Its documents.
        vocabulary: Their words, with counts.
        senses: A row for each sense `key`. Its `uses` are each a document, a position and a length.
    """

    texts: list[str]
    vocabulary: Vocabulary
    senses: pa.Table

    def targets(self, key: str) -> list[Target]:
        """The uses of the sense with this `key`, such as "bank%1:17:01::", in the order of the text."""
        if key not in self._rows:
            return []
        uses = self.senses["uses"][self._rows[key]].as_py()
        return [Target(self.texts[document], position, length) for document, position, length in uses]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.senses["key"].to_pylist())}


def semcor_uses() -> SemcorUses:
    """SemCor, after any download. Reading it takes seconds, so a copy is kept where that can be written."""
    download("semcor")
    return _kept(required("semcor"), cache_folder() / "semcor-uses")


@cache
def _kept(source: Path, copies: Path) -> SemcorUses:
    folder = copies / _content_key(source)
    with suppress(OSError, ValueError, KeyError, pa.ArrowException):  # absent, or damaged
        texts = read_parquet(folder / "texts.parquet")["text"].to_pylist()
        return SemcorUses(texts, Vocabulary.load(folder), read_parquet(folder / "senses.parquet"))
    found = _read()
    with suppress(OSError):
        _save(found, folder)
    return found


def _content_key(source: Path) -> str:
    """A hash of SemCor's files, and of the code that reads them."""
    files = [file for file in [source, *sorted(source.rglob("*"))] if file.is_file()]  # a zip, or a folder
    files += [Path(getfile(code)) for code in (_read, tagged_documents, join, words_of, Vocabulary)]
    key = xxh3_128()
    for file in files:
        key.update(file.read_bytes())
    return key.hexdigest()


def _read() -> SemcorUses:
    texts: list[str] = []
    uses: dict[str, list[list[int]]] = {}
    for tokens, tags in tagged_documents():
        text, positions = join(tokens, list(tags))
        for (index, keys), position in zip(tags.items(), positions, strict=True):
            length = max(len(words_of(tokens[index])), 1)
            uses.setdefault(keys[0], []).append([len(texts), position, length])
        texts.append(text)
    senses = pa.table({"key": list(uses), "uses": list(uses.values())})
    return SemcorUses(texts, Documents.from_texts(texts).vocabulary, senses)


def _save(found: SemcorUses, folder: Path) -> None:
    """The folder appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(mkdtemp(prefix=".", dir=folder.parent))
    try:
        pq.write_table(pa.table({"text": found.texts}), partial / "texts.parquet")
        pq.write_table(found.senses, partial / "senses.parquet")
        found.vocabulary.save(partial)
        shutil.rmtree(folder, ignore_errors=True)  # a damaged copy
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
