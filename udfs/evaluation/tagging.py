"""Named-entity tagging with a linear classifier, from vectors or from one-hot words."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from udfs.arrays import Bools, Ints, Matrix, dense, unit_rows
from udfs.corpus.tokenizer import words_of
from udfs.datasets.download import contents
from udfs.evaluation.measures import Measure
from udfs.models.space import Space

FOLDS = 5
MAX_DIMENSIONS = 300
OUTSIDE = "O"


@dataclass(frozen=True, eq=False)
class TaggedText:
    """A token a place, and an empty one, tagged O, before and after each sentence."""

    words: list[str]  # "" for punctuation
    tags: list[str]  # IOB2
    folds: Ints  # documents are dealt to the folds in turn

    @cached_property
    def distinct(self) -> tuple[list[str], Ints]:
        """The distinct words, of which the first is "", and each token's place among them."""
        words, ids = np.unique(self.words, return_inverse=True)
        return words.tolist(), ids


def read_uner() -> TaggedText:
    """The English part of Universal NER, from the downloaded archive."""
    return parse((contents("uner") / "en_pud-ud-test.iob2").read_text(encoding="utf-8").split("\n"))


def parse(lines: Sequence[str]) -> TaggedText:
    """The tokens and tags in the lines of an IOB2 file."""
    tokens, documents = [("", OUTSIDE, 0)], 0
    for line in [*lines, ""]:
        if line.startswith("#"):
            documents += line.startswith("# newdoc")
        else:
            _, token, tag, *_ = line.split("\t") if line else ("", "", OUTSIDE)
            tokens.append((next(iter(words_of(token)), ""), tag, documents % FOLDS))
    words, tags, folds = zip(*tokens, strict=True)
    return TaggedText(list(words), list(tags), np.array(folds))


def score(space: Space, text: TaggedText) -> list[Measure]:
    """With unit vectors as features. Coverage is the share of word tokens that have one."""
    words, ids = text.distinct
    rows = space.rows(words)
    known = unit_rows(space.contexts[rows[rows >= 0]])
    if not known.shape[0]:
        return [Measure(metric, None, 0.0) for metric in ("f1", "token_f1")]
    if known.shape[1] > MAX_DIMENSIONS:
        from sklearn.utils.extmath import randomized_svd

        left, values, _ = randomized_svd(known, MAX_DIMENSIONS, n_iter=2, random_state=0)
        known = unit_rows(left * values)
    vectors = np.zeros((len(words), known.shape[1]), np.float32)
    vectors[rows >= 0] = dense(known)
    return _cross_validate(vectors, text, rows[ids] >= 0)


def score_one_hot(text: TaggedText) -> list[Measure]:
    """With the words themselves as features. Coverage is the share of word tokens seen in training."""
    words, ids = text.distinct
    by_fold = np.zeros((len(words), FOLDS), bool)
    by_fold[ids, text.folds] = True
    one_hot = sparse.eye(len(words), len(words) - 1, k=-1, format="csr")  # no feature for ""
    return _cross_validate(one_hot, text, by_fold.sum(axis=1)[ids] > 1)


def entities(tags: Sequence[str]) -> set[tuple[int, int, str]]:
    """The start, end and type of each entity. One starts at B-, or where the type changes."""
    starts = [i for i, tag in enumerate(tags) if i == 0 or tag[0] == "B" or tag[2:] != tags[i - 1][2:]]
    spans = zip(starts, [*starts[1:], len(tags)], strict=True)
    return {(start, end, tags[start][2:]) for start, end in spans if tags[start] != OUTSIDE}


def _cross_validate(vectors: Matrix, text: TaggedText, covered: Bools) -> list[Measure]:
    """A linear SVM gives each word a type, from the vectors of the word and of its two neighbours."""
    from sklearn.svm import LinearSVC

    _, ids = text.distinct
    places = np.flatnonzero(ids > 0)
    parts = [vectors[ids[places + step]] for step in (-1, 0, 1)]
    features = sparse.hstack(parts, format="csr") if sparse.issparse(vectors) else np.hstack(parts)
    gold = np.array([tag.replace("B-", "I-") for tag in text.tags])
    predicted = np.full_like(gold, OUTSIDE)
    for fold in range(FOLDS):
        test = text.folds[places] == fold
        classifier = LinearSVC(dual=True, tol=0.1, random_state=0).fit(features[~test], gold[places[~test]])
        predicted[places[test]] = classifier.predict(features[test])
    coverage = float(covered[places].mean())
    named = [{(i, tag) for i, tag in enumerate(tags) if tag != OUTSIDE} for tags in (gold, predicted)]
    return [
        Measure("f1", _f1(entities(text.tags), entities(predicted.tolist())), coverage),
        Measure("token_f1", _f1(*named), coverage),
    ]


def _f1(gold: Set[object], predicted: Set[object]) -> float:
    return 2 * len(gold & predicted) / (len(gold) + len(predicted))
