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
from udfs.queries.scores import over_seeds, scores_of
from udfs.queries.spelling import Spellings

Pos = Literal["n", "v", "a", "r"]

ENGLISH = "eng"
RELATIONS = {
    "hypernym": ("hypernyms", "instance_hypernyms"),
    "hyponym": ("hyponyms", "instance_hyponyms"),
    "meronym": ("part_meronyms", "member_meronyms", "substance_meronyms"),
}


class Relation(NamedTuple):
    """A synset that is related to one of a word's own, with its words and its definition."""

    synset: str  # one of the word's
    relation: str  # "synset" for the synset itself, or a key of RELATIONS
    related: str
    words: tuple[str, ...]
    gloss: str
    cosine: float | None = None
    sd: float | None = None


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


def gloss(synset: str) -> str:
    """The definition of a synset, such as "bank.n.01"."""
    return str(prepare(ENGLISH).synset(synset).definition())


def _content(words: Sequence[str], lookup: Lookup) -> list[str]:
    return [word for word in words if lookup.knows(word) and word not in lookup.saved.stop_words]


def _synsets(word: str, language: str, pos: Pos | None) -> list[Any]:
    lemma = "_".join(word.replace("’", "'").split())
    for spelling in (lemma, lemma.replace("-", "_"), lemma.replace("_", "-")):  # WordNet has both signs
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
