"""Results and models that a released version wrote still open, whole. The folders are never regenerated.

Those in stored/format-1 were made from tests/corpora.py. The run's report and figures are left out for size.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from pipeline import load_model, load_run
from tests.report_pages import text_of
from tests.saved_models import scored_as_in_an_experiment
from udfs.models.registry import resolve
from udfs.storage import read_json

STORED = Path(__file__).parent / "stored" / "format-1"
ANSWERS = read_json(STORED / "answers.json")


def test_a_stored_run_reads():
    run = STORED / "run"
    predictions, summary = (pd.read_parquet(run / f"{name}.parquet") for name in ("predictions", "summary"))
    accuracy = predictions.groupby("model").correct.mean().to_dict()
    assert accuracy == pytest.approx(ANSWERS["accuracy"])
    assert summary[summary.sim.isna()].set_index("model").accuracy.to_dict() == pytest.approx(accuracy)


def test_load_run_gives_a_stored_run_todays_columns():
    run, stored = load_run(STORED / "run"), pd.read_parquet(STORED / "run" / "summary.parquet")
    means = run.scores.groupby(["sim", "model"]).balanced_accuracy.mean()
    own = run.summary.dropna(subset="sim").set_index(["sim", "model"]).balanced_accuracy
    assert own.to_dict() == pytest.approx(means.to_dict())
    assert run.summary.item_balanced_accuracy.equals(stored.balanced_accuracy)
    assert run.summary[["retention", "merged", "subordinate_recall_low"]].isna().all(axis=None)
    assert set(run.scores.condition) == {"default"}
    train = run.meanings.pivot(index=["sim", "pair"], columns="rank", values="train")
    dominance = run.scores.groupby(["sim", "pair"]).train_dominance.first()
    assert dominance.to_dict() == pytest.approx((train[1] / train.sum(axis=1)).to_dict())
    assert "balanced_accuracy_slope" not in set(run.tests.test)  # it was a slope on something else
    assert run.settings["pairs"]["drop_seen_items"] is False


def test_a_stored_run_gets_a_report_that_claims_nothing_that_it_did_not_do(tmp_path):
    run = load_run(shutil.copytree(STORED / "run", tmp_path / "run"))
    text = text_of(run.folder, run.record, drawn=True)
    cbow = run.scores[run.scores.model == "cbow"]
    assert f"cbow {cbow.balanced_accuracy.mean():.3f} [" in text
    assert f"{ANSWERS['accuracy']['cbow']:.3f} [" in text
    assert "a version that did not measure retention" in text
    for later in ("Retention was measured", "balanced accuracy slope", "half were dropped", "acronyms"):
        assert later not in text


@pytest.mark.parametrize("name", ["cbow", "its"])
def test_a_stored_model_gives_the_answers_that_it_gave(name):
    model, asked, answers = load_model(STORED / "models" / name), ANSWERS["asked"], ANSWERS[name]
    assert [score.label for score in model.neighbours(asked["word"], top=3)] == answers["neighbours"]
    reading = model.disambiguate(asked["sentence"], asked["senses"])
    assert [score.cosine for score in reading.scores] == pytest.approx(answers["cosines"], abs=1e-5)
    assert all(asked["word"] in line for sense in model.senses(asked["word"]) for line in sense.lines)


def test_a_stored_rule_opens_whole_and_answers_as_itself():
    """Its stored cosines are those of its encoder, which it once gave as its own."""
    model, asked, answers = load_model(STORED / "models/ridge"), ANSWERS["asked"], ANSWERS["ridge"]
    nearest = model.neighbours(asked["word"], top=3)
    assert [score.label for score in nearest] == answers["neighbours"]
    assert nearest[0].model == "cbow (encoder of ridge)"
    assert all(asked["word"] in line for sense in model.senses(asked["word"]) for line in sense.lines)

    reading = model.disambiguate(asked["sentence"], asked["senses"])
    texts = pd.read_parquet(STORED / "models/ridge/text.parquet").text.tolist()
    rule = resolve(["m"], {"m": model.settings})["m"]
    expected = scored_as_in_an_experiment(rule, model.space, texts, asked["sentence"], asked["senses"])
    assert reading.model == "ridge"
    assert [score.score for score in reading.scores] == pytest.approx(expected, abs=1e-5)
    assert expected != pytest.approx(answers["cosines"], abs=0.1)


def test_a_stored_run_of_format_2_opens_whole():
    run = load_run(STORED.with_name("format-2") / "run")
    assert run.tables == sorted(Path(file).stem for file in run.record["files"] if file.endswith(".parquet"))
    assert all(len(getattr(run, name)) for name in run.tables)
    summary = run.summary.set_index("dominance")
    assert summary.accuracy.to_dict() == pytest.approx(
        run.predictions.groupby("dominance").correct.mean().to_dict()
    )
    assert summary.merged.to_dict() == pytest.approx(
        run.retention.groupby("dominance").merged.mean().to_dict()
    )
