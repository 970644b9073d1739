"""A word's synsets and their relations, through NLTK, and as meanings that a model can choose from."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from conf.errors import UserError, suggest
from udfs.datasets.download import download, present
from udfs.datasets.wordnet import cue_words, open_wordnet
from udfs.models.base import Meaning
from udfs.queries.lookup import Lookup
from udfs.queries.readings import Meanings
from udfs.queries.scores import Named, over_seeds, scores_of
from udfs.queries.spelling import Spellings

Pos = Literal["n", "v", "a", "r"]

ENGLISH = "eng"
RELATIONS = {
    "hypernym": ("hypernyms", "instance_hypernyms"),
    "hyponym": ("hyponyms", "instance_hyponyms"),
    "meronym": ("part_meronyms", "member_meronyms", "substance_meronyms"),
}


class _Relation(NamedTuple):
    synset: str  # one of the word's
    relation: str  # "synset" for the synset itself, or a key of RELATIONS
    related: str
    words: tuple[str, ...]
    gloss: str
    cosine: float | None = None
    sd: float | None = None


class Relation(Named, _Relation):
    """A synset that is related to one of a word's own, with its words and its definition."""


def datasets_for(language: str) -> list[str]:
    """The data sets that WordNet needs for a language, such as "fra"."""
    return ["wordnet"] if language == ENGLISH else ["wordnet", "omw"]


def relations(word: str, language: str = ENGLISH, pos: Pos | None = None) -> list[Relation]:
    """Each synset of a word, and then its hypernyms, hyponyms and meronyms, with words in `language`."""
    rows = []
    for synset in _synsets(word, language, pos):
        related = [("synset", synset)] + [
            (relation, other)
            for relation, methods in RELATIONS.items()
            for method in methods
            for other in sorted(getattr(synset, method)())
        ]
        for relation, other in related:
            words = tuple(name.replace("_", " ") for name in other.lemma_names(language))
            rows.append(Relation(synset.name(), relation, other.name(), words, other.definition()))
    return rows


def with_cosines(rows: Sequence[Relation], word: str, seeds: Sequence[Lookup]) -> list[Relation]:
    """The cosine of the word with the sum of each row's other words, where the model knows any."""
    own = seeds[0].known([word])
    words_of = seeds[0].saved.phrases.words_of
    found = ([w for w in dict.fromkeys(words_of(", ".join(row.words))) if w not in own] for row in rows)
    bags = {i: bag for i, words in enumerate(found) if (bag := _content(words, seeds[0]))}
    scored = list(rows)
    if bags:
        means, spreads = over_seeds(
            [seed.lexicon.paired([own] * len(bags), list(bags.values())) for seed in seeds]
        )
        for i, score in zip(bags, scores_of([""] * len(bags), means.tolist(), spreads.tolist()), strict=True):
            scored[i] = rows[i]._replace(cosine=score.cosine, sd=score.sd)
    return scored


def synset_meanings(word: str, lookup: Lookup, pos: Pos | None) -> Meanings:
    """The word's synsets, each cued by the known words of its synonyms, relations and gloss."""
    return tuple(
        Meaning(synset.name(), tuple(_content(cue_words(synset, word, lookup.saved.phrases), lookup)))
        for synset in _synsets(word, ENGLISH, pos)
    )


def sense_keys(word: str, synset: Any) -> list[str]:
    """The keys by which SemCor tags `word`, or its dictionary form, where it means NLTK's `synset`."""
    reader = prepare(ENGLISH)
    # NLTK's public `morphy` gives only the first form, but "found" has the synsets of "find" too.
    forms = {form for spelling in _lemmas(word.lower()) for form in reader._morphy(spelling, pos_of(synset))}
    return list(dict.fromkeys(lemma.key() for lemma in synset.lemmas() if lemma.name().lower() in forms))


def pos_of(synset: Any) -> str:
    """The part of speech of NLTK's `synset`. A "satellite" counts as an adjective."""
    return str(synset.pos()).replace("s", "a")


def gloss(synset: str) -> str:
    """The definition of a synset, such as "bank.n.01"."""
    return str(prepare(ENGLISH).synset(synset).definition())


def _content(words: Sequence[str], lookup: Lookup) -> list[str]:
    return [word for word in words if lookup.knows(word) and word not in lookup.saved.stop_words]


def _lemmas(word: str) -> list[str]:
    """How WordNet may spell a word or phrase. It has both hyphens and underscores."""
    lemma = "_".join(word.replace("’", "'").split())
    return [lemma, lemma.replace("-", "_"), lemma.replace("_", "-")]


def _synsets(word: str, language: str, pos: Pos | None) -> list[Any]:
    lemma = _lemmas(word)[0]
    for spelling in _lemmas(word):
        if synsets := prepare(language).synsets(spelling, pos, lang=language):
            return list(dict.fromkeys(synsets))
    if pos and prepare(language).synsets(lemma, lang=language):
        raise UserError(f"WordNet has '{word}' only as other parts of speech than '{pos}'.")
    nearest = ", ".join(_spellings(language).nearest(lemma.lower())) if lemma else ""
    raise UserError(
        f"WordNet has no word '{word}'" + (f" (nearest spellings: {nearest})." if nearest else ".")
    )


def prepare(language: str) -> Any:
    """NLTK's WordNet, after any download that the language needs."""
    for name in datasets_for(language):
        download(name)
    wordnet = _open(present("omw"))
    if language not in wordnet.langs():
        raise UserError(f"WordNet has no language '{language}'. {suggest(language, wordnet.langs())}")
    return wordnet


@cache
def _open(multilingual: bool) -> Any:
    """Opened again once the other languages have been downloaded."""
    return open_wordnet()


@cache
def _spellings(language: str) -> Spellings:
    return Spellings([name for name in prepare(language).all_lemma_names(lang=language) if name])
