"""A word's distinct translations as its senses. docs/data.md gives the rule."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from conf.errors import UserError
from conf.schema import SenseSettings
from conf.words import STOP_WORDS
from udfs.corpus.tokenizer import words_of
from udfs.datasets.aligned import AlignedSentence
from udfs.datasets.joining import join
from udfs.datasets.labels import Label, SenseData
from udfs.tables.cells import one_word

_ENDING = 2  # letters that inflection may change
_MIN_STEM = 3


class Place(NamedTuple):
    """Where a word stands in the aligned sentences."""

    sentence: int
    token: int  # of the source side
    shared: bool  # whether its translation is linked to other source tokens too


def label(sentences: Sequence[AlignedSentence], settings: SenseSettings) -> SenseData:
    """Every occurrence of a word with two or more senses whose translation is one of those senses."""
    spell = cache(_word_in)
    wanted = set(map(one_word, settings.words))
    links: dict[str, dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for word, translation, place in _single_links(sentences, spell):
        if word in wanted if wanted else word not in STOP_WORDS:
            links[word][translation].append(place)
    counts = Counter(spell(token) for sentence in sentences for token in sentence.target)
    senses = {word: _senses(found, counts, sentences, settings) for word, found in links.items()}
    senses = {word: found for word, found in senses.items() if len(found) > 1}
    if (missing := sorted(wanted - set(senses))) or not senses:
        subject = f"'{missing[0]}' does not have" if missing else "No word has"
        raise UserError(
            f"{subject} two translations in {settings.min_examples} sentences each. "
            "Give more text, or lower senses.min_examples, senses.min_share or senses.min_association."
        )
    return SenseData.in_folds(*_labelled(senses, sentences), settings)


def variants(first: str, second: str) -> bool:
    """Whether one word, less its ending, lies inside the other, as with Zins, Zinsen and Leitzinssätze."""
    shorter, longer = sorted((_unaccented(first), _unaccented(second)), key=len)
    if len(shorter) < _MIN_STEM:
        return shorter == longer
    return shorter[: max(len(shorter) - _ENDING, _MIN_STEM)] in longer


@cache
def _unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold())
    return unicodedata.normalize("NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f"))


def _word_in(token: str) -> str:
    """A token's spelling, or "" if it is punctuation, a number or several words."""
    words = words_of(token)
    return words[0] if len(words) == 1 and not any(map(str.isdigit, words[0])) else ""


def _single_links(
    sentences: Sequence[AlignedSentence], spell: Callable[[str], str]
) -> Iterator[tuple[str, str, Place]]:
    """The source words that are linked to exactly one target token, with that token."""
    for number, (source, target, links) in enumerate(sentences):
        linked = defaultdict(set)
        for i, j in links:
            linked[i].add(j)
        sources = Counter(j for targets in linked.values() for j in targets)
        for i, (j, *others) in linked.items():
            if not others and (word := spell(source[i])) and (translation := spell(target[j])):
                yield word, translation, Place(number, i, sources[j] > 1)


def _senses(
    links: Mapping[str, list[Place]],
    counts: Mapping[str, int],
    sentences: Sequence[AlignedSentence],
    settings: SenseSettings,
) -> dict[str, list[Place]]:
    """One word's translations, grouped under the commonest of their variants."""
    total = sum(map(len, links.values()))
    if total < 2 * settings.min_examples:
        return {}
    # A target word that is common, but seldom linked to this word, is the aligner's noise.
    forms = [form for form, places in links.items() if len(places) >= settings.min_association * counts[form]]
    # A compound translates a whole phrase. It may join the sense of its part, but is no sense by itself.
    compounds = {form for form in forms if 2 * sum(place.shared for place in links[form]) > len(links[form])}
    groups: list[list[str]] = []
    for form in sorted(forms, key=lambda form: (form in compounds, -len(links[form]), form)):
        group = next((group for group in groups if any(variants(form, other) for other in group)), None)
        if group is not None:
            group.append(form)
        elif form not in compounds:
            groups.append([form])
    senses = {group[0]: [place for form in group for place in links[form]] for group in groups}
    return {
        sense: places
        for sense, places in senses.items()
        if len(places) >= settings.min_share * total
        and len({tuple(sentences[place.sentence].source) for place in places}) >= settings.min_examples
    }


def _labelled(
    senses: Mapping[str, Mapping[str, list[Place]]], sentences: Sequence[AlignedSentence]
) -> tuple[list[str], list[Label]]:
    marked = defaultdict(list)
    for word, found in senses.items():
        for sense, places in found.items():
            for place in places:
                marked[place.sentence].append((place.token, word, sense))
    texts: list[str] = []
    labels = []
    for number in sorted(marked):
        targets = sorted(marked[number])
        text, positions = join(sentences[number].source, [index for index, _, _ in targets])
        labels += [
            Label(word, len(texts), position, sense)
            for position, (_, word, sense) in zip(positions, targets, strict=True)
        ]
        texts.append(text)
    return texts, labels
