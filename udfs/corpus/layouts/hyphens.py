"""Hyphens at line ends. One breaks a word ("riv-er"), and another belongs to a compound ("well-known")."""

import re

import regex

_HYPHENS = "-\u2010"
_SOFT_BREAK = re.compile(r"-?\s*\xad\s*\n\s*")  # a soft hyphen never belongs to a compound
_BREAK = re.compile(rf"[{_HYPHENS}]\n")
_LETTERS = regex.compile(r"[\p{L}\p{M}]*")
_LETTERS_BACKWARDS = regex.compile(r"[\p{L}\p{M}]*", regex.REVERSE)
_WORD_OR_COMPOUND = regex.compile(rf"[\p{{L}}\p{{M}}]+(?:[{_HYPHENS}][\p{{L}}\p{{M}}]+)*")
_AFTER_A_HANGING_HYPHEN = {"and", "or", "und", "oder"}  # as in "pre- and post-war"
# With more compounds than this for each broken word, lines were wrapped only at hyphens that were there.
_COMPOUNDS_TO_A_WORD = 3


def unwrapped(texts: list[str]) -> list[str]:
    r"""Puts each of `texts` on one line, and mends the words that a line's end broke.

    The texts themselves show which hyphens to keep, by how they spell the same letters inside a line.

    >>> unwrapped(["A well-\nknown riv-\ner.", "It is well-known."])
    ['A well- known river.', 'It is well-known.']
    """
    texts = [_SOFT_BREAK.sub("", text) if "\n" in text and "\xad" in text else text for text in texts]
    broken = {_halves(found) for text in texts if "\n" in text for found in _BREAK.finditer(text)}
    broken.discard(("", ""))
    if broken:
        words = _broken_words(broken, texts)
        texts = [_BREAK.sub(lambda found: "" if _halves(found) in words else found[0], t) for t in texts]
    return [text.replace("\n", " ") for text in texts]


def _halves(found: re.Match[str]) -> tuple[str, str]:
    """The letters on each side of a break, in lower case; none if they cannot be one word."""
    before = _LETTERS_BACKWARDS.match(found.string, 0, found.start())
    after = _LETTERS.match(found.string, found.end())
    if not (before and before[0] and after and after[0]):
        return "", ""
    if after[0][0].isupper() and not (before[0] + after[0]).isupper():  # as in "Anglo-Saxon"
        return "", ""
    return before[0].lower(), after[0].lower()


def _broken_words(broken: set[tuple[str, str]], texts: list[str]) -> set[tuple[str, str]]:
    """Those of the `broken` pairs of halves that are one word."""
    inside_lines = {chunk for text in texts for chunk in _BREAK.sub("\0", text).split() if "\0" not in chunk}
    spellings = set(_WORD_OR_COMPOUND.findall(" ".join(inside_lines).lower().replace("\u2010", "-")))
    words, compounds, unclear = set(), set(), set()
    for first, second in broken:
        if f"{first}-{second}" in spellings:
            compounds.add((first, second))
        elif first + second in spellings:
            words.add((first, second))
        elif second in _AFTER_A_HANGING_HYPHEN or (first in spellings and second in spellings):
            compounds.add((first, second))
        elif first in spellings or second in spellings:
            unclear.add((first, second))
        else:
            words.add((first, second))
    if len(compounds) > _COMPOUNDS_TO_A_WORD * len(words):
        return set()
    return words | unclear
