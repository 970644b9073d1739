import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from udfs.arrays import dense
from udfs.corpus.documents import Documents, Occurrences
from udfs.models.encoders.context import ContextEncoder
from udfs.models.space import Space

WORDS = ["bank", "river", "rivers", "loan", "cash", "mud", "the", "of", "fish", "boat"]
TRAINING = Documents.from_texts([" ".join(WORDS[i:]) for i in range(len(WORDS))] + ["bank"]).vocabulary
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 6)).astype(np.float32)
SPACE = Space(WORDS, np.zeros_like(VECTORS), VECTORS)


def encode(texts, positions, window=200, space=SPACE, pairs=()):
    documents = Documents.from_texts(texts, TRAINING)
    if pairs:
        documents = documents.rewritten(*documents.vocabulary.merged(pairs))
    occurrences = Occurrences(documents, np.arange(len(texts)), np.array(positions))
    return np.hstack([dense(part) for part in ContextEncoder(space, window).encode(occurrences)])


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def literal(sentences, at):
    """The features as the manual gives them, a word at a time."""
    words = [(word, number) for number, sentence in enumerate(sentences) for word in sentence]
    centre = np.mean([unit(vector) for vector in VECTORS], axis=0)
    stems = sorted({word[:5] for word in WORDS})

    def vector(bag):
        return unit(
            sum((n * unit(unit(VECTORS[WORDS.index(w)]) - centre) for w, n in bag.items()), np.zeros(6))
        )

    parts = []
    for offset, weight in {-2: 0.5, -1: 1, 1: 1, 2: 0.5}.items():
        inside = 0 <= at + offset < len(words) and words[at + offset][1] == words[at][1]
        word = words[at + offset][0] if inside else "edge"
        parts += [(np.array([w == word for w in [*WORDS, "edge"]]), weight)]
        parts += [(vector({word: 1} if inside else {}), weight)]
    for side in (-1, 1):
        mentions = [i + side for i, (word, _) in enumerate(words) if word == words[at][0]]
        beside = [words[i][0] for i in mentions if 0 <= i < len(words)]
        parts += [(vector({word: beside.count(word) for word in beside}), 1)]
    for reach, a, b, c, counts, vectors in [
        (5, 0.5, 0.5, 1, 2, 1),
        (20, 1, 0.5, 1, 4, 2),
        (200, 1, 0, 0.5, 4, 4),
    ]:
        bag = dict.fromkeys(WORDS, 0.0)
        for i, (word, _) in enumerate(words):
            if 0 < abs(i - at) <= reach:
                bag[word] += TRAINING.idf[TRAINING.index[word]] ** a / abs(i - at) ** b
        bag = {word: n**c for word, n in bag.items()}
        parts += [
            (unit(np.array([sum(n for w, n in bag.items() if w[:5] == stem) for stem in stems])), counts)
        ]
        parts += [(vector(bag), vectors)]
    return np.concatenate([part * weight**0.5 for part, weight in parts])


def test_dot_products_follow_the_literal_definition():
    rng = np.random.default_rng(1)
    documents = [
        [rng.choice(WORDS, rng.integers(2, 9)) for _ in range(rng.integers(1, 9))] for _ in range(25)
    ]
    positions = [rng.integers(sum(map(len, document))) for document in documents]
    got = encode([". ".join(map(" ".join, document)) for document in documents], positions)
    expected = np.array([literal(*place) for place in zip(documents, positions, strict=True)])
    assert got @ got.T == pytest.approx(expected @ expected.T, abs=1e-3)


@pytest.mark.parametrize("window", [1, 2, 5])
def test_nothing_outside_the_window_is_seen(window):
    rng = np.random.default_rng(window)
    inside = ["bank", *rng.choice(WORDS, window - 1), "bank", *rng.choice(WORDS, window)]
    texts = [" ".join([*rng.choice(WORDS, 9), *inside, *rng.choice(WORDS, 9)]) for _ in range(5)]
    rows = encode(texts, [9 + window] * 5, window)
    assert (rows == rows[0]).all()
    assert len(np.unique(encode(texts, [9 + window] * 5, window + 1), axis=0)) > 1


def test_the_two_words_of_a_pair_cannot_be_told_apart():
    pairs = [("loan", "mud"), ("fish", "cash")]
    first, second = encode(["the loan of cash mud", "the mud of fish loan"], [1, 1], pairs=pairs)
    assert first.any()
    assert (first == second).all()


def test_an_occurrence_with_no_context_is_all_zeros():
    assert not encode(["bank"], [0]).any()


def test_words_that_the_space_lacks_still_count_as_words():
    same, again, other = encode(["zebra bank", "zebra bank", "yak bank"], [1, 1, 1])
    assert same @ again > same @ other


def test_a_wide_sparse_space_is_sketched_and_keeps_its_cosines():
    wide = sparse.random_array((len(WORDS), 5000), density=0.1, rng=0, format="csr", dtype=np.float32)
    u, s, _ = np.linalg.svd(wide.toarray(), full_matrices=False)
    texts = [f"{a} bank {b}" for a, b in zip(WORDS, WORDS[::-1], strict=True)]
    sketched, exact = (encode(texts, [1] * 10, space=Space(WORDS, vectors)) for vectors in (wide, u * s))
    assert sketched.shape[1] < 10_000
    assert cosine_similarity(sketched) == pytest.approx(cosine_similarity(exact), abs=0.06)
