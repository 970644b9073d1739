import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conf.schema import SenseSettings
from udfs.corpus import hashing
from udfs.corpus.documents import Documents
from udfs.corpus.store import Corpus
from udfs.datasets.labels import TEST, TRAIN, Label, SenseData
from udfs.experiment import trials
from udfs.experiment.decisions import predict
from udfs.experiment.senses import write_sense_trials
from udfs.models.deciding import decide

nan = np.nan


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(0, 3), max_size=40), st.integers(0, 5), st.integers(1, 9))
def test_a_cap_keeps_the_lowest_hashes_of_each_group(groups, limit, seed):
    groups = np.array(groups, int)
    hashes = hashing.position_hashes(seed, np.arange(len(groups)), np.zeros(len(groups), int))
    kept = hashing.lowest_in_groups(groups, hashes, limit)
    for group in set(groups):
        assert sorted(hashes[kept & (groups == group)]) == sorted(hashes[groups == group])[: limit or None]


def test_a_cap_draws_evenly_from_the_text_and_differs_by_seed():
    passages, tokens = np.divmod(np.arange(20_000), 10)
    first, second = (
        hashing.lowest_in_groups(0 * tokens, hashing.position_hashes(seed, passages, tokens), 2000)
        for seed in (1, 2)
    )
    assert passages[first].mean() == pytest.approx(1000, abs=40)
    assert (first & second).sum() == pytest.approx(200, abs=50)


def test_a_tie_or_a_missing_score_falls_back():
    scores = np.array([[0.1, 0.2], [0.2, 0.2], [nan, nan], [nan, -0.3], [-0.1, -0.2]])
    assert decide(scores, supervised=False).tolist() == [1, -1, -1, -1, 0]
    assert decide(scores, supervised=True).tolist() == [1, -1, -1, 1, 0]


class Clueless:
    def score(self, occurrences, problems):
        return [np.full((len(problem.items), len(problem.meanings)), nan) for problem in problems]


def shards_of(data, folder, **settings):
    (folder / "corpus").mkdir()
    Documents.from_texts(["a corpus"]).vocabulary.save(folder / "corpus")
    write_sense_trials(data, folder / "corpus", SenseSettings(**settings), folder)
    return list(trials.TrialSet(folder, Corpus(folder)).shards())


def test_cross_validation_tests_each_row_once_and_never_learns_from_it(tmp_path, monkeypatch):
    monkeypatch.setattr("udfs.experiment.senses.SHARD_OCCURRENCES", 25)
    labels = [Label(f"word{row % 3}", row, 1, "ab"[row % 4 == 0]) for row in range(60)]
    data = SenseData.in_folds([f"text{row} word" for row in range(60)], labels, SenseSettings())
    shards, tested = shards_of(data, tmp_path, max_examples=6), []
    assert len(shards) == 3
    for shard in shards:
        rows = shard.trials["doc"].to_numpy()
        for problem in shard.problems:
            tested += list(rows[problem.items])
            for meaning in problem.meanings:
                assert 0 < len(meaning.examples) <= 6
                assert not set(meaning.examples) & set(problem.items)
                assert {labels[row].sense for row in rows[meaning.examples]} == {meaning.label}
    assert sorted(tested) == list(range(60))


def test_the_baseline_comes_from_training_rows_or_from_the_data_set(tmp_path):
    senses = [("a", TRAIN), ("b", TRAIN), ("b", TRAIN), ("a", TEST), ("a", TEST), ("a", TEST), ("b", TEST)]
    labels = [Label("bank", row, 0, sense, fold) for row, (sense, fold) in enumerate(senses)]
    labels.append(Label("unseen", 0, 1, "x", TEST, accepted=("x", "y"), default="y"))
    (shard,) = shards_of(SenseData.fixed_split(["bank unseen"] * 7, labels), tmp_path)
    predictions = predict(shard, Clueless(), supervised=True).to_pydict()
    assert predictions["predicted"] == ["b", "b", "b", "b", "y"]
    assert predictions["correct"] == predictions["dominant"] == [False, False, False, True, True]
    assert all(predictions["fallback"])
