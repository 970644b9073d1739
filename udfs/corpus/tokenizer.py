"""The one tokenizer: NFC, lower case, runs of letters and digits, with inner apostrophes and underscores."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from udfs.arrays import Bools, Ints, offsets_of

JOINER = "_"  # between the words of a phrase (new_york), and of a pseudo-word's name (pizza_water)

# Soft hyphens, zero-width characters and direction marks shape a word on the page. They neither end it nor
# belong to it. Unicode calls them Default_Ignorable.
_INVISIBLE = regex.compile(r"\p{DI}")
_APOSTROPHES = "'’‘ʼ´\u1ffd"
_LETTERS = r"[[\p{L}\p{N}]--[ʼ\p{DI}]][[\p{L}\p{M}\p{N}\p{DI}]--ʼ]*+"
_WORD = regex.compile(rf"{_LETTERS}(?:[{_APOSTROPHES}]\p{{DI}}*+{_LETTERS})*+", regex.VERSION1)
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:'[A-Za-z0-9]+)*")  # the same on ASCII text, and quicker
# Single underscores join words, as in iron_maiden. One at either end marks emphasis, as in _un_happy, and
# then none joins.
_JOINED_WORD = regex.compile(
    rf"(?<!_\p{{DI}}*){_WORD.pattern}(?:_\p{{DI}}*+{_WORD.pattern})++(?!_)|{_WORD.pattern}", regex.VERSION1
)
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…][^\p{L}\p{N}]*?", regex.REVERSE)
# Ligatures, the micro sign and the dotted capital I would not come back the same from capitals.
_SPELLING = str.maketrans(
    dict.fromkeys(_APOSTROPHES, "'") | {sign: unicodedata.normalize("NFKC", sign) for sign in "ﬀﬁﬂﬃﬄﬅﬆµ"}
)


class Tokens(NamedTuple):
    """Tokenized texts. Text i has the tokens from offsets[i] to offsets[i + 1]."""

    words: list[str]  # distinct, in order of first occurrence
    ids: Ints  # each token's place in `words`
    offsets: Ints
    sentence_ends: Bools  # true at a sentence's last token


def words_of(text: str) -> list[str]:
    """The tokens of one text.

    >>> words_of("The dogs’ well-known bark didn’t stop.")
    ['the', 'dogs', 'well', 'known', 'bark', "didn't", 'stop']
    >>> words_of("Iron_Maiden is _very loud_.")
    ['iron_maiden', 'is', 'very', 'loud']
    """
    if text.isascii() and JOINER not in text:
        return _ASCII_WORD.findall(text.lower())
    return [_normal(word) for word in _pattern_for(text).findall(text)]


def as_one_word(text: str) -> str:
    """The tokens of `text` with underscores between them, which is how a phrase is spelt.

    >>> as_one_word("New York"), as_one_word("so-called"), as_one_word("Bank")
    ('new_york', 'so_called', 'bank')
    """
    return JOINER.join(words_of(text))


def without_underscores(text: str) -> str:
    """`text` with another sign for each underscore, so that none joins words and no character moves."""
    return text.replace(JOINER, "*")


def spans_of(text: str) -> Ints:
    """For each token of one text, the characters at which it starts and ends: tokens x 2.

    >>> spans_of("A bank.").tolist()
    [[0, 1], [2, 6]]
    """
    matches = _pattern_for(text).finditer(text)
    return np.fromiter((match.span() for match in matches), np.dtype((np.int64, 2)))


def spans_of_words(text: str, words: Sequence[str]) -> Ints:
    """`spans_of` for a `text` whose tokens, `words`, are known. Some of them may be phrases.

    >>> spans_of_words("In New York.", ["in", "new_york"]).tolist()
    [[0, 2], [3, 11]]
    """
    parts = spans_of(without_underscores(text))
    if len(parts) == len(words):
        return parts
    bounds = offsets_of(np.array([word.count(JOINER) + 1 for word in words], np.int64))
    if bounds[-1] != len(parts):
        raise ValueError("These are not the words of this text.")
    return np.column_stack([parts[bounds[:-1], 0], parts[bounds[1:] - 1, 1]])


def starts_of(text: str, positions: Sequence[int]) -> list[int]:
    """The characters at which the tokens at these rising `positions` start. It is quicker than `spans_of`.

    >>> starts_of("A muddy bank.", [1, 2])
    [2, 8]
    """
    matches: Iterator[Any] = _pattern_for(text).finditer(text)
    starts, passed = [], 0
    for position in positions:
        starts.append(next(islice(matches, position - passed, None)).start())
        passed = position + 1
    return starts


def tokenize(texts: pa.Array | Sequence[str]) -> Tokens:
    """Tokenizes many texts as `words_of` does. Only the distinct chunks between spaces meet the regex.

    >>> tokens = tokenize(["The bank.", "the river"])
    >>> tokens.words, tokens.ids.tolist(), tokens.offsets.tolist()
    (['the', 'bank', 'river'], [0, 1, 0, 2], [0, 2, 4])
    """
    split = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    chunks = split.flatten().dictionary_encode()
    distinct = chunks.dictionary.to_pylist()
    index: dict[str, int] = {}
    ids, ends = [], [0]  # of all distinct chunks, in two flat lists, which are quicker than one for each
    for chunk in distinct:
        for word in words_of(chunk):
            ids.append(index.setdefault(word, len(index)))
        ends.append(len(ids))
    closes = np.array([_ends_sentence(chunk) for chunk in distinct], bool)

    tokens = pa.LargeListArray.from_arrays(ends, pa.array(ids, pa.int32())).take(chunks.indices)
    chunk_offsets = offsets_of(pc.list_value_length(tokens).to_numpy())
    offsets = chunk_offsets[split.offsets.to_numpy()]
    ends_before = np.zeros(chunk_offsets[-1] + 1, bool)
    ends_before[chunk_offsets[1:][closes[chunks.indices.to_numpy()]]] = True
    ends_before[offsets] = True
    return Tokens(list(index), tokens.flatten().to_numpy(), offsets, ends_before[1:])


def _pattern_for(text: str) -> Any:
    """The quickest pattern that finds the tokens of `text`."""
    if JOINER in text:
        return _JOINED_WORD
    return _ASCII_WORD if text.isascii() else _WORD


def _ends_sentence(chunk: str) -> bool:
    return not chunk[-1:].isalpha() and _SENTENCE_END.match(chunk) is not None


def _normal(word: str) -> str:
    if word.isascii():
        return word.lower()
    lower = (
        unicodedata.normalize("NFC", _INVISIBLE.sub("", word)).translate(_SPELLING).replace("İ", "I").lower()
    )
    return unicodedata.normalize("NFC", lower)
