"""Tagged text, in which each word carries its part of speech: "heron/NN" or "heron_NN"."""

import re
from collections import Counter
from collections.abc import Iterable

from udfs.corpus.layouts.raw import RawDocument, Tags
from udfs.corpus.tags import class_of

_SEPARATORS = "/_"
_ITEMS_TO_TELL = 500
_TAG = re.compile(r"[A-Za-z][A-Za-z0-9$*+:|@%-]{0,19}|-[A-Z]+-|[^\w\s]+(-[A-Za-z]+)*")
_PENN_SPELLING = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_NO_WORD = "-NONE-"  # the Penn Treebank's tag for a trace
_SPACE_TO_CLOSE = re.compile(r"\s+(?=(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b|[.,;:!?)](?:\s|$))", re.IGNORECASE)


def separator_in(texts: Iterable[str]) -> str:
    """What joins words to their tags in the first of `texts`: "/", "_", or "" if they are not tagged.

    >>> separator_in(["Herons_NNS wait_VBP ._."]), separator_in(["either and/or both"])
    ('_', '')
    """
    items: list[str] = []
    for text in texts:
        items += [item for item in text[:10_000].split() if item not in "[]"]  # brackets mark Penn's chunks
        if len(items) >= _ITEMS_TO_TELL:
            break
    for separator in _SEPARATORS:
        tags = [_split(item, separator)[1] for item in items if separator in item]
        tags = [tag for tag in tags if tag]
        content = [tag for tag in tags if class_of(tag) != "other"]
        if len(tags) > 0.7 * len(items) and len(content) > 0.1 * len(tags):
            return separator
    return ""


def untagged(text: str, separator: str) -> RawDocument:
    """Tagged `text` as it was written, with its tags apart.

    >>> untagged("Herons/NNS do/VBP n't/RB ./.", "/").text
    "Herons don't."
    """
    words = []
    tags: Tags = Counter()
    for item in text.split():
        word, tag = _split(item, separator)
        if tag != _NO_WORD:
            words.append(_PENN_SPELLING.get(word, word).replace("\\/", "/"))
            if tag:
                tags[words[-1], tag] += 1
    return RawDocument(rejoined(" ".join(words)), tags=tags)


def rejoined(text: str) -> str:
    """`text` without the spaces that a tagger puts before "n't", "'s" and closing punctuation."""
    return _SPACE_TO_CLOSE.sub("", text)


def _split(item: str, separator: str) -> tuple[str, str]:
    word, _, tag = item.rpartition(separator)
    return (word, tag) if word and _TAG.fullmatch(tag) else (item, "")
