"""The page of pseudo-homonyms in one condition, on small runs whose numbers are known."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pipeline import load_run
from pipeline.report import examples, grids
from pipeline.report.figures import scores as figures
from pipeline.report.results import Results
from tests.made_up_runs import GOOD, POOR, Kept, make_run
from tests.report_pages import finding_of, text_of
from udfs.models.registry import describe, resolve


def test_a_simulation_states_its_numbers_cautions_and_methods(tmp_path):
    about = make_run(tmp_path, {"its": POOR, "ridge": GOOD})
    about["settings"]["models"]["ridge"]["encoder"] = {"type": "transformer", "name": "a-model"}
    about["pretrained"] = ["ridge"]
    text = text_of(tmp_path, about, drawn=True)
    items = pd.read_parquet(tmp_path / "predictions.parquet").query("model == 'ridge'")
    balanced = (
        items.groupby(["sim", "pair", "gold"]).correct.mean().unstack().dropna(thresh=2).mean(axis=1).mean()
    )
    for expected in (
        f"ridge has the highest balanced accuracy, {balanced:.3f} [",
        f"its accuracy is {items.correct.mean():.3f}",
        "above the baseline for ridge; it is below the baseline for its.",
        "5.0 times as frequent",
        "Dropped 25 test items (2.4%)",
        "labelled examples of each meaning: ridge.",
        "may have seen the test text: ridge.",
        "5 non-stop words each side",
        "A note on the corpus.",
        "Of 30 targets drawn, 16 were skipped",
        "occurrences 110.000 100.000 10.000",
        "encoder = transformer (name = a-model)",
        "Beekhuizen, B.",
        "A plug-in's own reference.",
    ):
        assert expected in text
    assert "Mikolov" not in text
    drawn = {file.name: file.read_bytes() for file in (tmp_path / "figures").iterdir()}
    assert set(drawn) == {
        f"{name}.{kind}" for name in ("ranking", "rer", "matching") for kind in ("pdf", "png")
    }
    assert b"/Type3" not in drawn["rer.pdf"]


def test_automatic_epochs_are_told_as_a_number(tmp_path):
    assert "Its automatic epochs came to 15." in text_of(tmp_path, make_run(tmp_path, {"cbow": GOOD}))


def test_the_lines_of_the_rer_figure_are_each_simulations_least_squares_fit(tmp_path):
    make_run(tmp_path, {"cbow": GOOD, "its": POOR}, sims=(1, 2))
    (panel,) = figures.rer(Results(tmp_path), ["its"]).axes
    lines = panel.lines[-1].get_xydata().reshape(2, 3, 2)[:, :2]
    scores = pd.read_parquet(tmp_path / "scores.parquet").query("model == 'its'")
    for line, (_, pairs) in zip(lines, scores.groupby("sim"), strict=True):
        assert line[:, 1] == pytest.approx(np.polyval(np.polyfit(pairs.baseline, pairs.rer, 1), line[:, 0]))


@pytest.mark.parametrize(
    ("share", "expected"), [(0.7, "too few pairs for an interval"), (1, "RER is undefined for 1 pair")]
)
def test_one_given_pair_and_one_model_get_a_page(tmp_path, share, expected):
    about = make_run(tmp_path, {"cbow": GOOD}, pairs=1, shares=(share, share))
    about["settings"]["pairs"]["file"] = "/home/someone/mine.csv"
    pairs = pd.read_parquet(tmp_path / "pairs.parquet")
    pairs.assign(target_dominance=np.nan).to_parquet(tmp_path / "pairs.parquet")
    text = text_of(tmp_path, about, drawn=True)
    assert expected in text
    assert "given in mine.csv" in text
    assert not re.search("the highest|someone|times as frequent|match their targets", text)


def test_corpus_text_is_left_out_on_request(tmp_path):
    text = text_of(tmp_path, make_run(tmp_path, {"cbow": GOOD}, report={"text": False}))
    assert "common3_rare3" in text
    assert "onerror" not in text


def test_examples_are_that_models_own_and_the_table_is_bounded(tmp_path, monkeypatch):
    about = make_run(tmp_path, {"cbow": (0.8, 0.6), "its": POOR}, sims=(1, 2, 3), pairs=4)
    monkeypatch.setattr(examples, "MOST_CELLS", 12)
    text, table = examples.section(Results(tmp_path), about).blocks
    assert "6 of 12 pairs" in text
    items = pd.read_parquet(tmp_path / "predictions.parquet").set_index(["sim", "model", "pair"]).sort_index()
    for (pair, sim, _, _, *accuracies), shown in zip(table.rows, table.examples, strict=True):
        for model, accuracy in zip(("cbow", "its"), accuracies, strict=True):
            own = items.loc[sim, model, pair].set_index("context")
            assert accuracy == pytest.approx(own.correct.mean())
            for right in (True, False):
                assert own.correct[shown[model][right].context] == right
                assert shown[model][right].gold.startswith("rare")


def test_a_grid_is_compared_along_each_of_its_settings(tmp_path):
    models = resolve(["cbow", "its-product"], {"cbow": {"window": [2, 20], "include_word": [False, True]}})
    about = make_run(tmp_path, {name: GOOD if "-20" in name else POOR for name in models})
    about["settings"]["models"] = {name: describe(model) for name, model in models.items()}
    found = grids.grids_in(about)
    assert len(found) == 4
    assert list(found["cbow-include_word-true", "window"].values()) == [2, 20]
    assert re.search(r"cbow-include_word-true window 2 [^a-z]+ lower", text_of(tmp_path, about, drawn=True))


def test_the_finding_says_who_keeps_most_and_how_sure_that_is(tmp_path):
    retains = {"cbow": Kept(0.2), "its": Kept(0.7, ceiling=0.6), "prototype": Kept(0.68), "lsa": Kept(1, 0.5)}
    about = make_run(tmp_path, dict.fromkeys([*retains, "ridge"], GOOD), retains=retains)
    text = text_of(tmp_path, about, drawn=True)
    its = pd.read_parquet(tmp_path / "summary.parquet").set_index("model").loc["its"]
    for expected in (
        f"its keeps the most of the rare meaning, 70% (95% interval {its.retention_low:.0%} to "
        f"{its.retention_high:.0%}; merged AUC 0.570), and cbow the least, 20% (merged AUC 0.580).",
        "does not tell its from prototype, so",
        "The highest merged AUC is that of prototype, 0.772.",
        "There is no figure for lsa (merged AUC 0.500)",
    ):
        assert expected in finding_of(tmp_path)
    for expected in (
        f"its 0.700 [{its.retention_low:.3f}, {its.retention_high:.3f}] 0.500 0.570 0.600 +0.070 <0.001",
        "lsa - 0.500 0.500 0.500",
        "given no labels here: prototype.",
        "5 non-stop words each side for its; 200 words each side for prototype.",
        "of its own to ask: ridge.",
    ):
        assert expected in text
    assert "A check is away" not in text


def test_a_clear_lead_and_a_failed_check_are_stated(tmp_path):
    retains = {"cbow": Kept(0.8), "its": Kept(0.2, other_word=0.6)}
    text = text_of(tmp_path, make_run(tmp_path, dict.fromkeys(retains, GOOD), sims=(1, 2), retains=retains))
    assert "A paired test puts cbow ahead of its" in text
    assert "retention with care: its (other word, 0.600)." in text


@pytest.mark.parametrize(
    ("pairs", "reason"), [(1, "it needs two or more pairs"), (3, "no model of this run")]
)
def test_the_finding_says_why_there_is_no_retention(tmp_path, pairs, reason):
    text_of(tmp_path, make_run(tmp_path, {"ridge": GOOD}, pairs=pairs))
    assert f"There is no retention: {reason}" in finding_of(tmp_path)


def test_a_control_stands_beside_its_rule_and_never_wins(tmp_path):
    recalls = {"cbow": (0.85, 0.8), "prototype": POOR, "prototype-random": GOOD}
    retains = {"cbow": Kept(0.5), "prototype": Kept(0.1), "prototype-random": Kept(0.9)}
    about = make_run(tmp_path, recalls, retains=retains, controls={"prototype": "prototype-random"})
    text, finding = text_of(tmp_path, about), finding_of(tmp_path)
    assert "cbow keeps the most" in finding
    assert "random controls aside, cbow has the highest" in finding
    assert "prototype-random" not in finding
    assert re.search(r"prototype 0\.100 [^a-z]+ prototype-random \(control\) 0\.900", text)
    means = pd.read_parquet(tmp_path / "scores.parquet").groupby("model").balanced_accuracy.mean()
    assert f"] {means['prototype'] - means['prototype-random']:+.3f} <0.001" in text


def test_bands_slopes_and_the_test_of_rare_recall_follow_the_predictions(tmp_path):
    about = make_run(tmp_path, {"cbow": GOOD, "its": (0.8, 0.8)})
    text, run = text_of(tmp_path, about), load_run(tmp_path)
    items = run.predictions.query("model == 'its'").merge(run.pairs[["pair", "train_dominance"]])
    band = items[items.train_dominance.between(0.6, 0.75, "left")]
    rare, baseline = band[band.gold.str.startswith("rare")], band.gold.str.startswith("common").mean()
    start = f"0.6 to 0.75 5 its {baseline:.3f} {band.correct.mean():.3f}"
    assert re.search(rf"{start} \[.{{12}}\] {rare.correct.mean():.3f} ", text)
    cbow, its = (run.scores[run.scores.model == name] for name in ("cbow", "its"))
    slope = np.polyfit(its.train_dominance, its.balanced_accuracy, 1)[0]
    assert re.search(rf"rare recall slope p cbow [^a-z]+ its {re.escape(f'{slope:+.2f}')} ", text)
    p = stats.ttest_rel(its.subordinate_recall, cbow.subordinate_recall).pvalue
    lead = its.subordinate_recall.mean() - cbow.subordinate_recall.mean()
    shown = "<0.001" if p < 0.001 else f"{p:.3f}"
    assert f"its {its.subordinate_recall.mean():.3f} {lead:+.3f} {shown}" in text


def test_a_thinned_run_does_not_lead_with_the_baseline(tmp_path):
    text = text_of(tmp_path, make_run(tmp_path, {"cbow": GOOD, "its": POOR}, design={"dominance": 0.9}))
    assert "baseline" not in finding_of(tmp_path)
    assert "each rarer word kept 20 occurrences, and the dominant word as many as made its share 0.9." in text
    assert not re.search("to match homonyms|times as frequent|match their targets", text)


@pytest.mark.parametrize(
    ("settings", "said", "unsaid"),
    [
        ({}, "in the training half were dropped", "thinned|reference space"),
        ({"design": {"drop_seen_items": False}}, "25 items (2.5%) also occurs", "half were dropped"),
        ({"design": {"subordinate_count": 8}}, "kept 8 occurrences", "match their targets"),
        ({"design": {"relatedness": "unrelated"}}, "at percentile 25 or below", "Related words were"),
        ({"design": {"dominance": 0.8, "max_items": 51}}, "Each word gave at most 26", "Each pair gave"),
        ({"design": {"meanings": 3}}, "3 words were merged", "thinned"),
        ({"corpus": {"fraction": 0.25}}, "about 25% of the training half's tokens", "epochs came to"),
    ],
)
def test_methods_follow_the_settings(tmp_path, settings, said, unsaid):
    text = text_of(tmp_path, make_run(tmp_path, {"cbow": GOOD}, pairs=3, **settings))
    assert said in text
    assert not re.search(unsaid, text)
