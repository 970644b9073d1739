from itertools import product

import numpy as np
import pyarrow as pa
import pytest

from conf.errors import UserError
from conf.schema import PairSettings
from udfs.experiment import sampling
from udfs.tables.words import Homonyms, read_homonyms


def zipf_counts(words=20_000):
    rng = np.random.default_rng(0)
    stems = ["".join(letters) for letters in product("abcdefghijklmnopqrstuvwxyzéñü", repeat=3)][:words]
    spelled = [stem + "s" * rng.integers(6) for stem in stems]
    total = (600_000 / np.arange(1, words + 1)).astype(int) // 2
    train = rng.binomial(total, 0.5)
    columns = {
        "train": train,
        "test": total - train,
        "train_documents": train // 2,
        "test_documents": (total - train) // 2,
    }
    return pa.table({"word": [word + "'s" * (i % 9 == 0) for i, word in enumerate(spelled)]} | columns)


COUNTS = zipf_counts()
BARRED = frozenset(COUNTS["word"].to_pylist()[::5])


def sample(sim=1, norms=None, counts=COUNTS, **settings):
    drawn = sampling.sample_pairs(counts, BARRED, PairSettings(**settings), norms, sim)
    pairs = drawn.pairs.to_pandas()
    pairs["count"] = pairs.filter(regex="^(train|test)_").sum(axis=1)
    pairs["dominance"] = (pairs.train_dominant + pairs.test_dominant) / pairs["count"]
    return pairs, drawn.facts


@pytest.mark.parametrize("sim", [1, 2, 3, 10**18])
def test_pairs_are_eligible_and_close_to_their_targets(sim):
    pairs, facts = sample(sim)
    words = [*pairs.dominant, *pairs.subordinate]
    assert len(set(words)) == 200
    assert all(word.isalpha() and word not in BARRED for word in words)
    assert (pairs.train_dominant >= pairs.train_subordinate).all()
    assert (pairs.train_subordinate // 2 >= 3).all()
    assert (pairs[["test_dominant", "test_subordinate"]] // 2 >= 2).all(axis=None)
    assert (pairs.target_frequency * (1 - pairs.target_dominance) >= 10).all()
    assert (pairs["count"] / pairs.target_frequency - 1).abs().median() < 0.05
    assert (pairs.dominance - pairs.target_dominance).abs().median() < 0.02
    assert (pairs.dominant.str.len() - pairs.target_length).abs().median() <= 1
    assert facts["draws"] == 100 + facts["skipped_rare"] + facts["skipped_unmatched"]


def test_the_seed_and_not_the_order_of_the_counts_decides():
    shuffled = COUNTS.take(np.random.default_rng(1).permutation(len(COUNTS)))
    assert list(sample(1)[0].pair) == list(sample(1, counts=shuffled)[0].pair) != list(sample(2)[0].pair)


def test_the_same_targets_find_other_words_in_another_simulation():
    norms = Homonyms(["bank"], np.array([10.0]), np.array([0.7]), frozenset())
    assert len({sample(sim, norms, count=1)[0].pair[0] for sim in range(1, 6)}) == 5


def test_even_dominance_reaches_the_rarest_meanings():
    pairs, _ = sample(dominance="even", count=50)
    np.testing.assert_allclose(pairs.target_dominance, np.linspace(0.5, 0.99, 50))
    assert pairs.dominance.max() > 0.98


def test_a_corpus_that_runs_out_gives_what_it_can():
    assert 0 < len(sample(counts=COUNTS[2000:2040])[0]) <= 20


def test_homonyms_that_are_all_too_rare_are_not_blamed_on_the_corpus():
    norms, settings = Homonyms(["bank"], np.array([1.0]), np.array([0.9]), frozenset()), PairSettings()
    with pytest.raises(UserError, match="lower `min_subordinate`"):
        sampling.require_all(sampling.sample_pairs(COUNTS, BARRED, settings, norms, 1), settings)


def test_given_pairs_put_the_commoner_training_word_first():
    counts = pa.table({"word": ["a", "b", "c"], "train": [2, 3, 0], "test": [9, 1, 4]})
    (pair,) = sampling.given_pairs([("a", "b")], counts).pairs.to_pylist()
    assert (pair["pair"], pair["test_subordinate"], pair["target_length"]) == ("b_a", 9, None)
    with pytest.raises(UserError, match="training half lacks 'c'; the corpus lacks 'd'"):
        sampling.given_pairs([("a", "c"), ("b", "d")], counts)


def test_the_built_in_profile_is_edoms(shared_data):
    norms = read_homonyms(shared_data / "edom" / "eDom_norms.csv")
    deciles = np.linspace(0, 1, 11)
    np.testing.assert_allclose(np.quantile(norms.dominance, deciles), sampling.DOMINANCE, atol=0.001)
    np.testing.assert_allclose(np.quantile(norms.per_million, deciles), sampling.PER_MILLION, atol=0.006)
    assert (
        dict(zip(*np.unique(list(map(len, norms.words)), return_counts=True), strict=True))
        == sampling.LENGTHS
    )
