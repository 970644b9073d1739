"""Chunks: runs of whole source documents, read from files and then tokenized and cut into passages."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import regex
import xxhash

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.arrays import Ints, offsets_of
from udfs.corpus.classes import count_classes
from udfs.corpus.documents import token_table
from udfs.corpus.layouts import RawDocument, Tags, layout_of, read_documents
from udfs.corpus.marks import find_marks
from udfs.corpus.tokenizer import Tokens, spans_of, starts_of, tokenize
from udfs.storage import read_arrow, write_arrow

CHUNK_CHARACTERS = 6_000_000
MAX_TOKEN_CHARACTERS = 100_000

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_RAW = pa.schema(
    {"file": pa.string(), "guessed": pa.bool_(), "text": pa.large_string(), "arcs": pa.list_(pa.int64())}
)


def read_chunks(files: Sequence[Path], settings: CorpusSettings, stem: Path) -> None:
    """Streams documents into chunk files, whose names sort in the order of the documents.

    Args:
        files: some of the corpus's files, in order.
        settings: how to read them.
        stem: the chunks are STEM-0000000.raw and so on. One with tags has a .classes file beside it.
    """
    rows: list[tuple[str, bool, RawDocument]] = []
    tags: Tags = Counter()
    size = number = 0
    for file in files:
        layout, name = layout_of(file, settings), str(file)
        guessed = layout == "lines" and settings.layout == "auto"
        for document in read_documents(file, layout, settings):
            if document.tags:
                tags.update(document.tags)
                document = document._replace(tags=None)
            rows.append((name, guessed, document))
            size += len(document.text)
            if size >= CHUNK_CHARACTERS:
                _write_chunk(stem, number, rows, tags)
                rows, tags, size, number = [], Counter(), 0, number + 1
    if rows:
        _write_chunk(stem, number, rows, tags)


def _write_chunk(stem: Path, number: int, rows: list[tuple[str, bool, RawDocument]], tags: Tags) -> None:
    path = stem.with_name(f"{stem.name}-{number:07}.raw")
    names, guessed, documents = zip(*rows, strict=True)
    arcs = [None if document.arcs is None else document.arcs.ravel() for document in documents]
    write_arrow(path, pa.table([names, guessed, [document.text for document in documents], arcs], _RAW))
    if tags:
        write_arrow(path.with_suffix(".classes"), count_classes(tags))


def tokenize_chunk(raw: Path, passage_tokens: int) -> pa.Table:
    """Tokenizes a chunk, and writes its .passages, .words and .marks files beside it.

    Args:
        raw: a chunk that `read_chunks` wrote.
        passage_tokens: a longer document is cut into passages of equal length; 0 cuts none.

    Returns:
        A row for each passage: its `source` document in the chunk, the token at which it `start`s there,
        its number of `tokens`, their `hash`, and whether its layout was `guessed`.
    """
    documents = read_arrow(raw)
    texts = documents["text"].combine_chunks()
    tokens = tokenize(texts)
    _check_words(tokens, documents["file"])
    write_arrow(raw.with_suffix(".marks"), find_marks(texts, documents["file"]))
    heads = None if documents["arcs"].null_count else _heads(documents, tokens)

    lengths = np.diff(tokens.offsets)
    pieces = np.maximum(-(-lengths // passage_tokens), 1) if passage_tokens else np.ones_like(lengths)
    source = np.repeat(np.arange(len(lengths)), pieces)
    piece = np.arange(len(source)) - offsets_of(pieces)[source]
    start = lengths[source] * piece // pieces[source]
    offsets = np.append(tokens.offsets[source] + start, len(tokens.ids))
    if len(source) > len(lengths):
        texts = _cut_texts(texts, np.split(start, offsets_of(pieces)[1:-1]))
        tokens = tokens._replace(offsets=offsets)
        tokens.sentence_ends[offsets[offsets > 0] - 1] = True
        heads = None if heads is None else _inside_passages(heads, offsets)
    write_arrow(raw.with_suffix(".passages"), token_table(texts, tokens, heads))
    write_arrow(raw.with_suffix(".words"), pa.table({"word": pa.array(tokens.words, pa.string())}))

    spelled = np.array([xxhash.xxh3_64_intdigest(word.encode()) for word in tokens.words], np.uint64)
    spelled = spelled[tokens.ids]
    hashes = [xxhash.xxh3_64_intdigest(spelled[a:b].data) for a, b in pairwise(offsets)]
    return pa.table(
        {
            "source": source,
            "start": start,
            "tokens": np.diff(offsets),
            "hash": np.array(hashes, np.uint64).view(np.int64),
            "guessed": documents["guessed"].to_numpy()[source],
        }
    )


def _check_words(tokens: Tokens, files: pa.ChunkedArray) -> None:
    def file_of(word: int) -> str:
        return str(files[int(np.searchsorted(tokens.offsets, np.argmax(tokens.ids == word), "right")) - 1])

    lengths = np.array([len(word) for word in tokens.words], np.int64)
    characters = lengths * np.bincount(tokens.ids, minlength=len(lengths))
    unspaced = np.array([not word.isascii() and bool(_UNSPACED.search(word)) for word in tokens.words], bool)
    # Segmented Chinese, Japanese or Thai has hardly a word of this length. Unsegmented, most runs have it.
    runs = characters * (unspaced & (lengths >= 10))
    if runs.sum() > 0.4 * characters.sum():
        raise UserError(
            f"{file_of(int(runs.argmax()))} is in a script that is written without spaces. "
            "It must be segmented first, with a space between words."
        )
    if lengths.max(initial=0) > MAX_TOKEN_CHARACTERS:
        raise UserError(
            f"{file_of(int(lengths.argmax()))} has a token of {lengths.max():,} characters, and the limit is "
            f"{MAX_TOKEN_CHARACTERS:,}. Remove what is not text from it."
        )


def _cut_texts(texts: pa.Array, starts: Sequence[Ints]) -> list[str]:
    """Cuts each text before the tokens that start its passages."""
    passages = []
    for text, first_tokens in zip(texts.to_pylist(), starts, strict=True):
        cuts = starts_of(text, first_tokens[1:].tolist())
        passages += [text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    return passages


def _heads(documents: pa.Table, tokens: Tokens) -> Ints:
    """Turns arcs between characters into each token's distance to its head."""
    heads = np.zeros(len(tokens.ids), np.int32)
    for text, arcs, offset in zip(documents["text"], documents["arcs"], tokens.offsets, strict=False):
        spans, ends = spans_of(text.as_py()), arcs.values.to_numpy().reshape(-1, 2)
        if len(spans):
            token = np.minimum(np.searchsorted(spans[:, 1], ends, "right"), len(spans) - 1)
            in_words = ((spans[token, 0] <= ends) & (ends < spans[token, 1])).all(axis=1)
            # Backwards, so that a token of two syntactic words, such as "don't", keeps the first one's arc.
            dependent, head = token[in_words & (token[:, 0] != token[:, 1])][::-1].T
            heads[offset + dependent] = head - dependent
    return heads


def _inside_passages(heads: Ints, offsets: Ints) -> Ints:
    passage = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return np.where(passage[np.arange(len(heads)) + heads] == passage, heads, 0)
