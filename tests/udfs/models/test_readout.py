import numpy as np
import pytest
from scipy.stats import ortho_group

from udfs.corpus.documents import Documents, Occurrences
from udfs.models.base import Meaning, Problem
from udfs.models.readout import Readout
from udfs.models.space import Space, procrustes
from udfs.models.spaces.word2vec import Cbow

rng = np.random.default_rng(0)
ROTATION = ortho_group.rvs(6, random_state=1)
WORDS = [*"abcdefghijkl", "pizza", "water"]
C, T = rng.normal(size=(2, len(WORDS), 6))
ORIGINAL = Space(WORDS, C, T)
# The same space, turned and in another order, with one vector for the two words.
REWRITTEN = Space(
    [*WORDS[11::-1], "pizza_water"], *(np.vstack([m[11::-1], m[12] - m[13]]) @ ROTATION for m in (C, T))
)


def test_procrustes_recovers_a_known_rotation():
    np.testing.assert_allclose(procrustes(T, T @ ROTATION), ROTATION, atol=1e-10)
    np.testing.assert_allclose(
        procrustes(T, T @ ROTATION + rng.normal(0, 0.01, T.shape)), ROTATION, atol=0.02
    )


def scores(text, position, **settings):
    documents = Documents.from_texts([text, "pizza water"])
    documents = documents.rewritten(*documents.vocabulary.merged([("pizza", "water")]))
    model = Cbow(window=2, **settings)
    readout = Readout.of(model, ORIGINAL, REWRITTEN if model.merged else ORIGINAL)
    problem = Problem(np.array([0]), [Meaning(word, (word,)) for word in ("pizza", "water")])
    return readout.score(Occurrences(documents, np.array([0]), np.array([position])), [problem])[0][0]


@pytest.mark.parametrize(
    ("settings", "context", "compared"),
    [
        ({}, C[1] + C[2] + (C[12] - C[13]), T),
        ({"readout": "context"}, C[1] + C[2] + (C[12] - C[13]), C),
        ({"include_word": True}, C[1] + C[2] + 2 * (C[12] - C[13]), T),
        ({"merged": False}, C[1] + C[2] + C[12] + C[13], T),
        ({"context_window": 1}, C[2], T),
    ],
    ids=["paper", "context", "with word", "unmerged", "narrow"],
)
def test_the_score_is_the_cosine_of_the_context_with_the_rotated_word(settings, context, compared):
    expected = [context @ word / np.linalg.norm(context) / np.linalg.norm(word) for word in compared[12:]]
    np.testing.assert_allclose(scores("a b c pizza unseen water d", 3, **settings), expected, atol=1e-6)


def test_a_context_of_unknown_words_gives_no_score():
    assert np.isnan(scores("unseen pizza", 1)).all()
