"""The one tokenizer: NFC, lower case, runs of letters, marks and digits, with inner apostrophes."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from udfs.arrays import Bools, Ints, offsets_of

# Soft hyphens and zero-width joiners shape a word on the page. They neither end it nor belong to it.
_INVISIBLE = "\u00ad\u200c\u200d\u2060"
_WORD = regex.compile(
    rf"[\p{{L}}\p{{N}}][\p{{L}}\p{{M}}\p{{N}}]*(?:['’ʼ{_INVISIBLE}][\p{{L}}\p{{M}}\p{{N}}]+)*"
)
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…][^\p{L}\p{M}\p{N}]*$")
_SPELLING = str.maketrans("’ʼ", "''", _INVISIBLE)


class Tokens(NamedTuple):
    """Tokenized texts. Text i has the tokens from offsets[i] to offsets[i + 1]."""

    words: list[str]  # distinct, in order of first occurrence
    ids: Ints  # each token's place in `words`
    offsets: Ints
    sentence_ends: Bools  # true at a sentence's last token


def words_of(text: str) -> list[str]:
    """The tokens of one text."""
    return [_normal(word) for word in _WORD.findall(text)]


def spans_of(text: str) -> Ints:
    """For each token of one text, the characters at which it starts and ends."""
    return np.fromiter((match.span() for match in _WORD.finditer(text)), np.dtype((np.int64, 2)))


def tokenize(texts: pa.Array | Sequence[str]) -> Tokens:
    """Tokenizes many texts as `words_of` does. Only the distinct chunks between spaces meet the regex."""
    split = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    chunks = split.flatten().dictionary_encode()
    distinct = chunks.dictionary.to_pylist()
    index: dict[str, int] = {}
    words = [[index.setdefault(word, len(index)) for word in words_of(chunk)] for chunk in distinct]
    closes = np.array([_SENTENCE_END.search(chunk) is not None for chunk in distinct], bool)

    tokens = pa.array(words, pa.large_list(pa.int32())).take(chunks.indices)
    chunk_offsets = offsets_of(pc.list_value_length(tokens).to_numpy())
    offsets = chunk_offsets[split.offsets.to_numpy()]
    ends_before = np.zeros(chunk_offsets[-1] + 1, bool)
    ends_before[chunk_offsets[1:][closes[chunks.indices.to_numpy()]]] = True
    ends_before[offsets] = True
    return Tokens(list(index), tokens.flatten().to_numpy(), offsets, ends_before[1:])


def _normal(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word.translate(_SPELLING).lower())
