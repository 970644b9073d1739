"""The built-in word lists, spelt as the tokenizer spells. All are model-compiled."""

from importlib.resources import files


def _lines(name: str) -> list[list[str]]:
    lines = files(__name__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


def _load(name: str) -> frozenset[str]:
    return frozenset(word for line in _lines(name) for word in line)


def _by_language(name: str) -> dict[str, frozenset[str]]:
    """Reads a list in which a line such as [german] starts each language's words."""
    languages: dict[str, list[str]] = {}
    for line in _lines(name):
        if line[0].startswith("["):
            words = languages.setdefault(line[0].strip("[]"), [])
        else:
            words.extend(line)
    return {language: frozenset(words) for language, words in languages.items()}


def inflections(word: str) -> list[str]:
    """The forms in -s, -ed and -ing that an English word would have if it were a regular noun or verb.

    >>> inflections("bat"), inflections("tire")
    (['bats', 'batted', 'batting'], ['tires', 'tired', 'tiring'])
    """
    vowels = "aeiou"
    if word.endswith("e"):
        return [word + "s", word + "d", word[:-1] + "ing"]
    if word.endswith("y") and word[-2:-1] not in vowels:
        return [word[:-1] + "ies", word[:-1] + "ied", word + "ing"]
    plural = word + "es" if word.endswith(("s", "x", "z", "ch", "sh")) else word + "s"
    one_short_vowel = sum(map(word.count, vowels)) == 1 and word[-2:-1] in vowels
    stem = word + word[-1] if one_short_vowel and word[-1] not in "wxy" else word
    return [plural, stem + "ed", stem + "ing"]


STOP_WORDS = _load("stop_words.txt")
HOMONYMS = frozenset(form for word in _load("homonyms.txt") for form in (word, *inflections(word)))
NAMES = _load("names.txt")
FUNCTION_WORDS = _by_language("function_words.txt")
# Each irregular form, or irregular derivation, with the word that it comes from.
IRREGULAR = {form: line[0] for line in _lines("irregular.txt") for form in line}
