"""Word similarity: how well cosines follow people's ratings of pairs of words."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from udfs.arrays import Floats, paired_cosines
from udfs.corpus.tokenizer import as_one_word
from udfs.datasets.download import required
from udfs.evaluation.measures import Measure, correlations
from udfs.models.space import Space
from udfs.tables.numbers import numbers_in
from udfs.tables.reader import read_table

_COLUMNS = ("word1", "word2", "similarity")


class RatedPairs(NamedTuple):
    """Pairs of words, as two lists of equal length, and people's rating of each pair."""

    first: list[str]
    second: list[str]
    ratings: Floats


def read_gensim(path: Path) -> RatedPairs:
    """SimLex-999 or WordSim-353, as gensim installs them."""
    lines = path.read_text(encoding="utf-8").splitlines()
    first, second, ratings = zip(*(line.split("\t") for line in lines if line[:1] != "#"), strict=True)
    return RatedPairs(list(first), list(second), np.array(ratings, float))


def read_men() -> RatedPairs:
    """MEN, without the part of speech that follows each word, as in sun-n."""
    pairs = read_ratings(required("men"), "utf-8")
    first, second = ([word.rsplit("-", 1)[0] for word in side] for side in (pairs.first, pairs.second))
    return RatedPairs(first, second, pairs.ratings)


def read_ratings(path: Path, encoding: str) -> RatedPairs:
    """A table of word1, word2 and similarity."""
    table = read_table(path, _COLUMNS, encoding=encoding)
    for name in _COLUMNS:
        if "" in table[name]:
            raise table.mistake(table[name].index(""), f"{name} is empty. Fill it in, or remove the row.")
    return RatedPairs(table["word1"], table["word2"], numbers_in(table, "similarity"))


def score(space: Space, pairs: RatedPairs) -> list[Measure]:
    """The figures of gensim's `evaluate_word_pairs`, for sparse spaces too."""
    first, second = (space.rows(map(as_one_word, side)) for side in (pairs.first, pairs.second))
    known = (first >= 0) & (second >= 0)
    cosines = np.full(len(known), np.nan)
    cosines[known] = paired_cosines(space.contexts[first[known]], space.contexts[second[known]])
    return correlations(cosines, pairs.ratings)
