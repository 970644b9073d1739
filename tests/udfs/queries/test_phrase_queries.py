"""Saved models with phrases. The independent answer is a model whose text spells each phrase as a plain word.

stored/format-2/cbow is `saved(folder, "cbow", 60)`, as the release that introduced the format wrote it.
"""

from pathlib import Path

import numpy as np
import pytest

from conf.errors import UserError
from conf.schema import SenseSettings
from conf.words import STOP_WORDS
from tests import corpora
from tests.saved_models import TABLES, word
from udfs.corpus.documents import Documents
from udfs.corpus.store import Corpus, write_small_corpus
from udfs.datasets.senses import load_senses
from udfs.experiment.senses import write_sense_trials
from udfs.models.registry import resolve
from udfs.models.saved import train_and_save
from udfs.models.spaces.pretrained import Pretrained
from udfs.queries.model import load_model
from udfs.storage import read_json, read_parquet

STORED = Path(__file__).parents[2] / "stored"


def training(count, city="New York"):
    texts = [text.replace(word(0), city).replace(word(1), "iron_maiden") for text in corpora.documents(count)]
    return Documents.from_texts(texts, stop_words=STOP_WORDS, phrases=["new york"])


def saved(folder, name, count=200, **spelling):
    train_and_save(resolve([name], {name: TABLES[name]})[name], training(count, **spelling), folder / name)
    return load_model(folder / name)


def cosines(reading):
    return [score.cosine for score in reading.scores]


@pytest.fixture(scope="module", params=["cbow", "its"])
def models(request, tmp_path_factory):
    new = tmp_path_factory.mktemp
    return saved(new("joined"), request.param), saved(new("plain"), request.param, city="newyork")


@pytest.mark.parametrize("typed", ["new york", "New-York", "new_york"])
def test_a_phrase_answers_as_a_plain_word_would(models, typed):
    joined, plain = models
    assert typed in joined
    assert joined.similarity(typed, word(0, 1)).cosine == pytest.approx(
        plain.similarity("newyork", word(0, 1)).cosine
    )
    found = joined.disambiguate(f"{typed} and [big apple] {word(0, 2)}", f"{typed} {word(0, 3)}, iron maiden")
    expected = plain.disambiguate(f"newyork and [x] {word(0, 2)}", f"newyork {word(0, 3)}, iron_maiden")
    assert cosines(found) == pytest.approx(cosines(expected))


def test_an_unknown_phrase_is_refused_only_where_its_vector_is_needed(models):
    sentence = f"{word(0, 1)} [big apple] {word(0, 2)}"
    assert models[0].predict(sentence, include_word=False)
    with pytest.raises(UserError, match="no word 'big_apple'"):
        models[0].predict(sentence, include_word=True)


def test_stimuli_and_concordances_point_at_the_target(models, tmp_path):
    joined = models[0]
    (tmp_path / "a.csv").write_text(
        "word,sentence\nbig apple,New York is the Big Apple\nyork,Iron Maiden New York"
    )
    scored = joined.score_sentences(tmp_path / "a.csv", ["new york", "iron maiden"])
    assert [context.split()[0] for context in scored["context"]] == ["new_york", "iron_maiden"]
    for asked, shown in {"new york": "[New York]", word(0, 1): f"[{word(0, 1)}]"}.items():
        assert {shown in line for sense in joined.senses(asked) for line in sense.lines} == {True}


def test_labelled_targets_stay_right(tmp_path):
    write_small_corpus(training(20), tmp_path)
    rows = [
        f"big apple,{n % 2},New York {n} Big Apple\nyork,{n % 2},Iron Maiden {n} New York" for n in range(6)
    ]
    (tmp_path / "a.csv").write_text("\n".join(["word,sense,sentence", *rows]))
    settings, trials = SenseSettings(dataset=str(tmp_path / "a.csv"), folds=2), tmp_path / "trials"
    trials.mkdir()
    write_sense_trials(load_senses(settings), tmp_path, settings, trials)
    documents, rows = Corpus(trials).block(0), read_parquet(trials / "shard-0.parquet").to_pylist()
    assert len(rows) == 12
    for row in rows:
        assert documents.vocabulary.spell(documents[row["passage"]])[row["token"]] == row["word"]


def test_a_pretrained_phrase_never_serves_for_a_pseudo_word(tmp_path):
    (tmp_path / "vectors").write_text("ice 1 0 0\ncream 0 1 0\nIce_Cream 0 0 1\n")
    space = Pretrained(file=str(tmp_path / "vectors")).train(["a b"])
    real, text = Documents.from_texts(["ice_cream"]), Documents.from_texts(["ice", "cream"])
    merged = text.rewritten(*text.vocabulary.merged([("ice", "cream")]))
    assert space.embed(real.bags(), real.vocabulary).tolist() == [[0, 0, 1]]
    assert space.embed(merged.bags(), merged.vocabulary).tolist() == [[1, 1, 0]] * 2


def test_a_stored_model_of_format_2_gives_the_answers_that_it_gave():
    model, answers = load_model(STORED / "format-2/cbow"), read_json(STORED / "format-2/answers.json")
    assert [score.label for score in model.neighbours("new york", top=3)] == answers["neighbours"]
    reading = model.disambiguate(answers["sentence"], answers["senses"])
    assert cosines(reading) == pytest.approx(answers["cosines"], abs=1e-5)
    assert all("[New York]" in line for sense in model.senses("new york") for line in sense.lines)


def test_an_underscore_still_parts_words_for_format_1(monkeypatch):
    model = load_model(STORED / "format-1/models/cbow")
    spaced = model.disambiguate("gizequ the [rata] of bafix", "tisux topo, kapix")
    joined = model.disambiguate("gizequ_the [rata] of_bafix", "tisux_topo, kapix")
    assert np.array_equal(cosines(joined), cosines(spaced))
    kind = type(model.seeds[0].saved)
    passage = kind.passage
    monkeypatch.setattr(kind, "passage", lambda saved, number: passage(saved, number).replace(" ", "_"))
    assert {"[rata]" in line for sense in model.senses("rata") for line in sense.lines} == {True}
