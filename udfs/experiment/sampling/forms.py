"""Whether two words are forms of one word, which would make a pseudo-word of one meaning."""

import unicodedata

from conf.words import IRREGULAR

SHARED_START = 5  # letters


def same_family(first: str, second: str) -> bool:
    """Whether the spellings suggest inflections or derivations of one word. In doubt, they do.

    >>> [same_family(*pair) for pair in [("city", "cities"), ("man", "men"), ("able", "inability")]]
    [True, True, False]
    >>> [same_family(*pair) for pair in [("happy", "unhappiness"), ("buy", "bought"), ("cat", "dog")]]
    [True, True, False]
    """
    first, second = IRREGULAR.get(first, first), IRREGULAR.get(second, second)
    short, long = sorted((_without_accents(first), _without_accents(second)), key=len)
    stem = short[: max(3, len(short) - 2)]
    return (
        stem in long or short[:SHARED_START] == long[:SHARED_START] or _consonants(short) == _consonants(long)
    )


def _without_accents(word: str) -> str:
    if word.isascii():
        return word
    letters = [letter for letter in unicodedata.normalize("NFD", word) if not "\u0300" <= letter <= "\u036f"]
    return unicodedata.normalize("NFC", "".join(letters))


def _consonants(word: str) -> str:
    """What a change of vowel leaves alone, as in *sing* and *songs*."""
    return word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou").removesuffix("s")
