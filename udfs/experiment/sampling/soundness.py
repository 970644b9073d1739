"""Which words are sound: ordinary content words with one meaning, about as frequent in both halves."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from conf.schema import PairSettings
from conf.words import FUNCTION_WORDS, HOMONYMS, NAMES, STOP_WORDS, inflections
from udfs.arrays import Bools, Ints
from udfs.corpus.store import Corpus
from udfs.corpus.vocabulary import Vocabulary
from udfs.experiment.sampling.classes import tagged_classes
from udfs.experiment.sampling.relatedness import spread_blocks

MAX_CAPITALS = 0.2  # the share of a word's occurrences inside sentences that may have a capital
MIN_INSIDE = 0.25  # the share of its occurrences that must be inside sentences, where case tells something
MAX_HYPHENS = 0.25
MAX_DRIFT = 2.0  # the ratio of its rates in the two halves
MIN_CASED = 0.01  # the share of tokens with a first capital, in a text that uses capitals
MAX_A_PASSAGE = 2  # without capitals: a word's mean count in the passages that hold it
MIN_COVER = 0.2  # the share of tokens that a language's function words cover, in a text of that language
COMMONEST = 400  # words that count as function words, in a language that has no list
MIN_DETERMINED = 0.08  # the share of a German noun's occurrences that follow one of DETERMINERS

# Names take the definite article too (die Schweiz), but hardly these.
DETERMINERS = [
    stem + ending
    for stem in ("ein", "kein", "dies", "jed", "all", "viel", "solch", "welch", "unser", "sein", "ihr")
    for ending in ("", "e", "em", "en", "er", "es")
]


class Sound(NamedTuple):
    """The words that may enter a pair."""

    ids: Ints  # of the sound words
    language: str | None  # a key of FUNCTION_WORDS, if the corpus is in one of those languages
    notes: list[str]  # on what could not be checked


def sound_words(corpus: Corpus, counts: pa.Table, settings: PairSettings, barred: frozenset[str]) -> Sound:
    """The words that may enter a pseudo-word. docs/method.md lists the rules.

    Args:
        corpus: the corpus as it is.
        counts: its counts.parquet.
        settings: these give the fewest documents that a word must occur in.
        barred: words that the user has ruled out.
    """
    vocabulary = corpus.vocabulary
    train, test = counts["train"].to_numpy(), counts["test"].to_numpy()
    language = "english" if corpus.facts["english"] else _language(vocabulary)
    notes = []

    sound = counts["train_documents"].to_numpy() >= settings.min_train_documents
    sound &= counts["test_documents"].to_numpy() >= settings.min_test_documents
    sound &= _steady(train, test)
    sound &= counts["hyphenated"].to_numpy() <= MAX_HYPHENS * (train + test)
    sound[sound] = _spelt_as_words(counts["word"].filter(sound), language)

    tagged = tagged_classes(corpus.folder)
    barred |= vocabulary.stop_words | {word for word, kind in tagged.items() if kind in ("name", "other")}
    if language == "english":
        barred |= STOP_WORDS | HOMONYMS
    if language:
        barred |= FUNCTION_WORDS[language]
    elif not tagged:
        commonest = vocabulary.trained[: min(COMMONEST, len(vocabulary.trained) // 20)]
        barred |= frozenset(vocabulary.spell(commonest))
        notes.append(
            "There is no list of this language's function words, so only the commonest words were kept out "
            "of the pairs. Name any others in `pairs.exclude`."
        )
    sound &= ~_among(vocabulary, barred)

    tokens = int((train + test).sum())
    opening, capitalised, acronym = (
        counts[name].to_numpy() for name in ("opening", "capitalised", "acronym")
    )
    in_capitals = acronym.sum() > tokens / 2
    uses_capitals = not in_capitals and (opening + capitalised).sum() >= MIN_CASED * tokens
    if not in_capitals:
        inside = train + test - opening
        common = (capitalised + acronym <= MAX_CAPITALS * inside) & (inside >= MIN_INSIDE * (train + test))
        if language == "german":
            nouns = _among(vocabulary, frozenset(word for word in tagged if tagged[word] == "noun"))
            common |= (nouns if tagged else _determined(corpus)) & (
                capitalised >= (1 - MAX_CAPITALS) * inside
            )
        sound &= common
    if not uses_capitals and not tagged:
        if language == "english":
            sound = _inflecting(vocabulary, sound & ~_among(vocabulary, NAMES))
        notes.append(
            "The corpus does not mark names with capitals, so some pairs may hold a name or an acronym. "
            "Read the pairs, and name such words in `pairs.exclude`."
        )
    return Sound(np.flatnonzero(sound), language, notes)


def _language(vocabulary: Vocabulary) -> str | None:
    """The language whose function words cover most of the text, if they cover enough of it."""
    covered = {
        language: vocabulary.counts[_among(vocabulary, words)].sum()
        for language, words in FUNCTION_WORDS.items()
        if language != "english"
    }
    best = max(covered, key=lambda language: covered[language])
    return best if covered[best] >= MIN_COVER * vocabulary.counts.sum() else None


def _among(vocabulary: Vocabulary, words: frozenset[str]) -> Bools:
    ids = vocabulary.ids(words)
    marked = np.zeros(len(vocabulary), bool)
    marked[ids[ids >= 0]] = True
    return marked


def _steady(train: Ints, test: Ints) -> Bools:
    expected = train * (test.sum() / train.sum())
    return np.asarray((test <= MAX_DRIFT * expected) & (expected <= MAX_DRIFT * test))


def _spelt_as_words(words: pa.ChunkedArray, language: str | None) -> Bools:
    """Letters alone: three or more in an alphabet, and in a listed language with a vowel, unlike *kph*."""

    def match(pattern: str) -> Bools:
        return np.asarray(pc.match_substring_regex(words, pattern).to_numpy(), bool)

    spelt = match(r"^[\pL\pM]+$") & ~match(r"^[\p{Latin}\p{Greek}\p{Cyrillic}]{1,2}$")
    return spelt & ~match("^[bcdfghjklmnpqrstvwxz]+$") if language else spelt


def _determined(corpus: Corpus) -> Bools:
    """The words that often follow a German determiner, as common nouns do."""
    size = len(corpus.vocabulary)
    determiner = _among(corpus.vocabulary, frozenset(DETERMINERS))
    after, anywhere = np.zeros(size), np.zeros(size)
    for block in spread_blocks(corpus):
        follows = (determiner[block.ids] & ~block.sentence_ends)[:-1]
        after += np.bincount(block.ids[1:][follows], minlength=size)
        anywhere += np.bincount(block.ids, minlength=size)
    return np.asarray((after >= 2) & (after >= MIN_DETERMINED * anywhere))


def _inflecting(vocabulary: Vocabulary, candidates: Bools) -> Bools:
    """The English candidates that are unlike names, judged without capitals.

    Such a word occurs in all the forms of a regular verb, or has an adverb in -ly, and does not cluster in
    few passages. A plural shows nothing, since names and acronyms have those too. If under a tenth of the
    candidates inflect, the text is lemmatised or made up, and all of them stay.
    """
    index, counts = vocabulary.index, vocabulary.counts
    inflecting = np.zeros(len(vocabulary), bool)
    for word in vocabulary.spell(np.flatnonzero(counts >= 2)):
        for forms in ([word, *inflections(word)], [word, word + "ly"]):
            if len(word) > 3 and all(form in index for form in forms):
                inflecting[vocabulary.ids(forms)] = True
    inflecting &= candidates
    if 10 * inflecting.sum() < candidates.sum():
        return candidates
    return np.asarray(inflecting & (counts <= MAX_A_PASSAGE * vocabulary.passage_counts))
