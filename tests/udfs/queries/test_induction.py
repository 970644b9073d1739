import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from conf.errors import UserError
from pipeline import load_model
from tests import corpora
from tests.saved_models import save, word
from udfs.arrays import unit_rows
from udfs.corpus.tokenizer import words_of
from udfs.queries import atoms
from udfs.queries.induction import _silhouette


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    """A corpus in which "Bank" stands for a common word of topic 0 and a rarer one of topic 1."""
    spelt = {word(0, 1): "Bank", word(1, 3): "Bank"}
    texts = [" ".join(spelt.get(w, w) for w in words_of(text)) for text in corpora.documents()]
    folder = tmp_path_factory.mktemp("merged")
    return lambda name: load_model(save(folder, name, texts=texts))


@pytest.mark.parametrize(
    ("name", "method"), [("cbow", "clusters"), ("its", "clusters"), ("sparse", "clusters"), ("lsa", "atoms")]
)
def test_the_two_words_of_a_pseudo_homonym_are_found(merged, name, method, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    senses = merged(name).senses("bank", method, count=2 if method == "atoms" else None)
    tokens = words_of(" ".join(corpora.documents()))
    counts = np.array([tokens.count(word(0, 1)), tokens.count(word(1, 3))])
    assert [sense.share for sense in senses] == pytest.approx(counts / counts.sum(), abs=0.05)
    for topic, sense in zip(corpora.topics(), senses, strict=False):
        assert set(sense.words) <= set(topic)
        assert len(sense.lines) == 3
        for line in sense.lines:
            assert "[Bank]" in line and set(words_of(line)) <= {*topic, *corpora.FUNCTION_WORDS, "bank"}
    assert merged(name).senses("bank", method, count=2 if method == "atoms" else None) == senses


def test_a_word_that_occurs_once_has_one_sense(tmp_path):
    model = load_model(save(tmp_path, "its", texts=["A lone cat sat.", "Dogs bark loudly.", "Hello"]))
    assert model.senses("cat", count=5) == [(1, ("lone", "sat"), ("A lone [cat] sat.",))]
    with pytest.raises(UserError, match="no usable context"):
        model.senses("hello")
    with pytest.raises(UserError, match="dense word vectors"):
        model.senses("cat", "atoms")


def test_matching_pursuit_recovers_a_sparse_sum():
    rng = np.random.default_rng(0)
    known = unit_rows(rng.normal(size=(30, 400)))
    chosen = np.array([rng.choice(30, 3, replace=False) for _ in range(20)])
    code = atoms.encode([4, 2, 1] @ known[chosen], known, 3)
    np.testing.assert_array_equal(code.atoms, chosen)
    np.testing.assert_allclose(code.amounts, [[4, 2, 1]] * 20, atol=1e-3)


def test_the_silhouette_is_scikit_learns():
    points = unit_rows(np.random.default_rng(0).normal(size=(50, 4)))
    expected = silhouette_score(points, points.argmax(axis=1), metric="cosine")
    assert _silhouette(points @ points.T, points) == pytest.approx(expected)
