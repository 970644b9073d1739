"""Analogies, "a is to b as c is to d", by the vector offset (Mikolov, Chen, Corrado & Dean 2013)."""

from pathlib import Path

import numpy as np

from udfs.arrays import Floats, Ints, Matrix, dense, unit_rows
from udfs.corpus.tokenizer import as_one_word
from udfs.evaluation.measures import Measure, mean_of
from udfs.models.space import Space

_COSINES_AT_ONCE = 2**25


def score(space: Space, questions: Path, candidates: int) -> list[Measure]:
    """The accuracy of gensim's `evaluate_word_analogies` with `restrict_vocab=candidates`."""
    words: list[str] = []
    grammatical = []
    section = ""
    for line in questions.read_text(encoding="utf-8").splitlines():
        if line.startswith(":"):
            section = line
        else:
            words += map(as_one_word, line.split())
            grammatical.append(section.startswith(": gram"))
    rows = space.rows(words).reshape(-1, 4)
    covered = ((rows >= 0) & (rows < candidates)).all(axis=1)
    correct: Floats = np.full(len(rows), np.nan)
    correct[covered] = answers(space.contexts[:candidates], rows[covered, :3]) == rows[covered, 3]
    syntactic = np.array(grammatical)
    return [
        mean_of("accuracy", correct),
        mean_of("semantic_accuracy", correct[~syntactic]),
        mean_of("syntactic_accuracy", correct[syntactic]),
    ]


def answers(vectors: Matrix, questions: Ints) -> Ints:
    """For each row a, b, c, the other word d with the highest cos(d, b) - cos(d, a) + cos(d, c).

    Questions share few words, so each word's cosines are computed once and not once a question.
    """
    used, places = np.unique(questions, return_inverse=True)
    asked = unit_rows(vectors[used])
    best, found = np.full(len(questions), -np.inf), np.zeros(len(questions), np.int64)
    width = _COSINES_AT_ONCE // max(len(used), 1)
    for start in range(0, vectors.shape[0], width):
        cosines = np.ascontiguousarray(dense(asked @ unit_rows(vectors[start : start + width]).T))
        for number, (a, b, c) in enumerate(places.reshape(-1, 3)):
            scores = cosines[b] - cosines[a] + cosines[c]
            scores[[own for own in questions[number] - start if 0 <= own < width]] = -np.inf
            if scores[winner := scores.argmax()] > best[number]:
                best[number], found[number] = scores[winner], start + winner
    return found
