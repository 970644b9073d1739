"""The report, on small runs whose numbers are known. Their tables come from the product's own writer."""

import html
import re
import shutil
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats
from udfs.experiment.control import CONTROLS

from pipeline.report import examples, grids, language, page, verdicts
from pipeline.report.figures import scores as figures
from pipeline.report.results import Results
from tests.made_up_runs import GOOD, MARKUP, POOR, about_run, make_language, make_run, write_report
from udfs.models.registry import describe, resolve


def text_of(folder, about):
    write_report(folder, about)
    source = (folder / "report.html").read_text(encoding="utf-8")
    source = re.sub(r"<(style|script)>.*?</\1>|</?code>", "", source, flags=re.S)
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", source)).split())
    assert not re.search(r"\bnan\b|None", text)
    return text


@pytest.fixture
def undrawn(monkeypatch):
    """For tests of the words alone."""
    monkeypatch.setattr(page, "save", lambda draw, folder, name: b"")


def test_a_simulation_states_its_numbers_cautions_and_methods(tmp_path):
    about = make_run(tmp_path, {"its": POOR, "ridge": GOOD})
    about["settings"]["models"]["ridge"]["encoder"] = {"type": "transformer", "name": "a-model"}
    about["pretrained"] = ["ridge"]
    text = text_of(tmp_path, about)
    items = pd.read_parquet(tmp_path / "predictions.parquet").query("model == 'ridge'")
    balanced = (
        items.groupby(["sim", "pair", "gold"]).correct.mean().unstack().dropna(thresh=2).mean(axis=1).mean()
    )
    for expected in (
        f"ridge has the highest balanced accuracy, {balanced:.3f} [",
        f"its accuracy is {items.correct.mean():.3f}",
        "above the baseline for ridge; it is below the baseline for its.",
        "5.0 times as frequent",
        "25 items (2.5%)",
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


def test_automatic_epochs_are_told_as_a_number(tmp_path, undrawn):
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
    text = text_of(tmp_path, about)
    assert expected in text
    assert "given in mine.csv" in text
    assert not re.search("highest|someone|times as frequent|match their targets", text)


def test_corpus_text_is_left_out_on_request(tmp_path, undrawn):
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
    assert re.search(r"cbow-include_word-true window 2 [^a-z]+ lower", text_of(tmp_path, about))


@pytest.mark.parametrize("order", [("cbow", "its"), ("its", "cbow")])
def test_claims_follow_the_tests_whichever_model_comes_first(tmp_path, order):
    make_run(tmp_path, {name: GOOD if name == "cbow" else POOR for name in order}, sims=(1, 2))
    claims = verdicts.on_corpus(Results(tmp_path))
    assert [claims[i].holds for i in (0, 1, 2, 4, 5, 6)] == [True] * 6
    scores = pd.read_parquet(tmp_path / "scores.parquet").query("sim == 1").set_index("model").accuracy
    assert f"t = {stats.ttest_rel(scores['cbow'], scores['its']).statistic:.2f}," in claims[2].ours


@pytest.mark.parametrize(
    ("recalls", "pairs", "expected"),
    [
        ({"cbow": POOR, "its": GOOD}, 12, [False] * 7),
        ({"cbow": GOOD}, 12, [True, None, None, None, None, None, True]),
        ({"cbow": GOOD, "its": POOR}, 1, [None] * 7),
    ],
)
def test_a_claim_fails_on_contrary_data_and_is_not_tested_without_data(tmp_path, recalls, pairs, expected):
    make_run(
        tmp_path, recalls, sims=(1, 2), pairs=pairs, shares=(0.55, 0.6 if recalls["cbow"] == POOR else 0.9)
    )
    assert [claim.holds for claim in verdicts.on_corpus(Results(tmp_path))] == expected


def test_claims_about_the_language_follow_the_curve(tmp_path):
    make_language(
        tmp_path, {}, {"cbow": 99, "cbow-context": 1, "skipgram": 10, "its": 4, "lsa": 4, "beagle": 1}
    )
    claims = verdicts.in_language(language.read_curve(tmp_path), 4)
    assert [claim.holds for claim in claims] == [True, True, None, True, True, False, True, False]


def test_the_language_page_says_where_each_model_loses_the_rare_meaning(tmp_path):
    about = make_language(tmp_path, about_run("ArtificialLanguage", []), {"cbow": 10, "its": 99, "$a^$": 4})
    del about["corpus"]
    text = text_of(tmp_path, about)
    assert "all three meanings in cbow and its." in text
    assert "kept up to 10:1 by its. A rare meaning is first missed by cbow at 10:1 and $a^$ at 4:1." in text


def test_reproduce_shows_the_controls_and_what_moves_its(tmp_path, undrawn):
    recalls = {"cbow": GOOD, "cbow-unmerged": POOR, "its": GOOD, "its-stop-words": POOR}
    about = make_language(tmp_path, make_run(tmp_path, recalls, sims=(1, 2), task="Reproduce"), {"cbow": 99})
    about["settings"]["models"]["its-stop-words"]["stop_words_in_traces"] = True
    rows = [
        {
            "meaning": "subordinate",
            "n": n,
            "merged": 0.1,
            "right": 0.2,
            "wrong": 0.0,
            "merged_beats_wrong": share,
        }
        for n, share in ((10, 1.0), (30, 0.6))
    ]
    controls = pa.Table.from_pylist(rows, CONTROLS).append_column("model", [["cbow"] * 2])
    pq.write_table(controls, tmp_path / "controls.parquet")
    text = text_of(tmp_path, about)
    for expected in (
        "ITS is worse than the baseline. ✗ does not hold",
        "not tested cited from Jamieson et al. (2018) the run has no lsa",
        "no replicated finding",
        "lower in 2 and higher in 0 of 2 simulations",
        "70% of subordinate items",
        "Ours is not, but it is as its-stop-words",
        "its-stop-words stop_words_in_traces = true",
    ):
        assert expected in text


LOW, MIDDLE, HIGH = (0.5, 0.5), (0.75, 0.75), (0.98, 0.98)


@pytest.mark.parametrize(
    ("pseudo", "expected"),
    [
        ((HIGH, MIDDLE, LOW), "order 3 as real senses do, and both tests tell all of them apart"),
        ((MIDDLE, HIGH, LOW), "order 2 as real senses do. They clearly reverse a and b"),
        (((1, 0),) * 3, "neither agreement nor conflict"),
        ((), "could supply no pairs"),
    ],
)
def test_real_senses_answer_the_ranking_question(tmp_path, request, pseudo, expected):
    if pseudo != (HIGH, MIDDLE, LOW):
        request.getfixturevalue("undrawn")
    about = make_run(tmp_path, {"a": HIGH, "b": MIDDLE, "c": LOW}, sims=(None,), task="EvaluateSenses")
    about |= {"dataset": {"items": 1140, "words": 12, "cross_validated": True}, "pseudo-homonyms": {}}
    if pseudo:
        about["pseudo-homonyms"] = make_run(
            tmp_path / "pseudo-homonyms", dict(zip("abc", pseudo, strict=True))
        )
    text = text_of(tmp_path, about)
    assert expected in text
    assert "5-fold cross-validation" in text
    assert ("by chance once in 6 times" in text) == bool(pseudo)


def test_vector_scores_come_with_their_coverage(tmp_path):
    rows = [("a", "men", 0.2, 0.5), ("b", "men", 0.4, 0.75), ("a", "simlex999", None, 0.0)]
    scores = pd.DataFrame(rows, columns=["model", "benchmark", "value", "coverage"]).assign(metric="spearman")
    scores.to_parquet(tmp_path / "vector_scores.parquet")
    text = text_of(tmp_path, about_run("EvaluateVectors", "ab"))
    assert "The highest score is that of b on MEN (0.400)." in text
    assert "b 0.400 (75%) a 0.200 (50%)" in text


def test_saved_models_are_listed(tmp_path):
    (tmp_path / "models" / "cbow").mkdir(parents=True)
    (tmp_path / "models" / "cbow" / "a.npy").write_bytes(bytes(300_000))
    assert "cbow 2.2 0.3 models/cbow" in text_of(tmp_path, about_run("TrainModels", ["cbow"]))


def test_the_report_is_silent_from_a_zip_whatever_the_users_matplotlib_settings(tmp_path):
    about = make_run(tmp_path / "run", {"模型": GOOD}, pairs=3)
    shutil.copytree(str(files("pipeline")), tmp_path / "source" / "pipeline")
    archive = shutil.make_archive(str(tmp_path / "code"), "zip", tmp_path / "source")
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nfont.family: absent\n")
    code = (
        f"import sys, pathlib; sys.path[:0] = {[archive, *sys.path]!r}; "
        "from pipeline.report import page, simulations\n"
        f"run = pathlib.Path('run'); page.render(simulations.page(run, {about!r}), '', run)\n"
        "print(page.__file__)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout.startswith(archive)


@pytest.mark.skipif(not shutil.which("chromium"), reason="no `chromium` is on the PATH")
def test_the_page_sorts_and_searches_in_a_browser_and_markup_stays_text(tmp_path):
    from playwright.sync_api import sync_playwright

    write_report(tmp_path, make_run(tmp_path, {"cbow": GOOD, "<b>its</b>": POOR}))
    address, problems, requests = (tmp_path / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        tab.on("console", lambda message: problems.append(message.text))
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(address)
        assert tab.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 3
        assert tab.locator("b").count() == 0

        section = tab.locator("section", has=tab.get_by_role("heading", name="Pairs", exact=True))
        pairs, names = section.locator("[aria-expanded]:visible"), [f"common{i}_rare{i}" for i in range(12)]
        for expected in (names, names[::-1]):  # 40 to 150 items, which as text would sort otherwise
            section.get_by_role("button", name="items").click()
            assert pairs.all_inner_texts() == expected
        section.get_by_role("searchbox").fill("RARE7")
        assert pairs.all_inner_texts() == ["common7_rare7"]
        assert MARKUP not in section.inner_text()
        pairs.click()
        assert f"[rare7] {MARKUP}" in section.inner_text()
        assert tab.title() == "Pseudo-homonyms in demo"
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
