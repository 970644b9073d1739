"""Studies whose settings are lists, tables of the user's own pairs, and halves that repeat each other."""

import pandas as pd
import pytest

from pipeline import load_run
from tests import corpora
from tests.end_to_end.running import SETTINGS

TOPICS = corpora.topics()
DESIGN = SETTINGS.replace(
    "count = 8", "count = 8\nmeanings = [2, 3]\ndominance = [0.5, 0.8]\nsubordinate_count = 6"
)


@pytest.fixture(scope="module")
def study(run):
    return load_run(run("RunStudy", DESIGN, sims=2, models="its,prototype").folder)


def test_every_table_has_the_condition_and_each_setting_that_varies(study):
    for name in ("pairs", "meanings", "predictions", "scores", "retention", "summary", "bands", "tests"):
        table = getattr(study, name)
        assert list(table)[:4] == ["sim", "condition", "meanings", "dominance"]
        assert set(zip(table.condition, table.meanings, table.dominance, strict=True)) == {
            (f"meanings={k}, dominance={d}", k, d) for k in (2, 3) for d in (0.5, 0.8)
        }
    assert set(study.factor_tests.factor) == set(study.effects.factor) == {"meanings", "dominance"}


def test_conditions_have_the_counts_that_were_asked_for_and_share_their_items(study):
    for (meanings, dominance), own in study.meanings.groupby(["meanings", "dominance"]):
        dominant = round(6 * (meanings - 1) * dominance / (1 - dominance))
        assert own.train.tolist() == ([dominant] + [6] * (meanings - 1)) * 16
    rare = study.pairs[["sim", "subordinate"]].drop_duplicates().rename(columns={"subordinate": "gold"})
    items = study.predictions.query("model == 'its'").merge(rare)
    assert (
        len(
            {
                frozenset(zip(own.sim, own.doc, own.position, strict=True))
                for _, own in items.groupby("condition")
            }
        )
        == 1
    )
    assert study.predictions.scores.map(len).tolist() == study.predictions.meanings.tolist()


def test_the_summary_and_the_bands_follow_from_the_rows_of_their_own_condition(study):
    assert len(study.summary) == 3 * 4 * 3
    for row in study.summary[study.summary.sim.isna()].itertuples():
        own = f"condition == '{row.condition}' and model == '{row.model}'"
        aucs, items = study.retention.query(own), study.predictions.query(own)
        rare = items[items.gold != items.pair.str.split("_").str[0]]
        assert len(aucs) == 16 * (row.meanings - 1)
        assert (row.merged, row.subordinate_recall) == pytest.approx(
            (aucs.merged.mean(), rare.correct.mean())
        )
        assert row.retention == pytest.approx(
            (aucs.merged - aucs.floor).mean() / (aucs.ceiling - aucs.floor).mean()
        )
        band = study.bands.query(own).squeeze()
        assert (band.band, band.retention) == (
            {0.5: "under 0.6", 0.8: "0.75 to 0.9"}[row.dominance],
            row.retention,
        )


def test_a_users_table_has_any_number_of_words_and_its_own_columns(run, tmp_path):
    rows = [
        (TOPICS[i][0], TOPICS[i + 1][5], TOPICS[i + 2][9] if i == 0 else "", "ba"[i % 2], i / 2, "007")
        for i in range(6)
    ]
    pd.DataFrame(rows, columns=["word1", "word2", "word3", "condition", "rating", "model"]).to_csv(
        tmp_path / "pairs.csv", index=False
    )
    found = load_run(run(pairs=tmp_path / "pairs.csv", models="its").folder)
    assert found.summary.condition.tolist() == ["b", "a"]
    assert found.meanings.word.tolist() == [word for row in rows for word in row[:3] if word]
    for table in (found.pairs, found.scores, found.predictions, found.retention):
        assert set(
            zip(
                table.pair.str.split("_").str[0],
                table.condition,
                table.rating,
                table.given_model,
                strict=True,
            )
        ) == {(row[0], *row[3:]) for row in rows}


def test_a_design_that_the_corpus_cannot_supply_is_refused_before_training(run, tmp_path, capsys):
    run(
        settings=SETTINGS.replace("count = 8", "count = 8\ndominance = [0.5, 0.999]"),
        out=tmp_path,
        succeeds=False,
    )
    assert "supply" in capsys.readouterr().err
    assert not (tmp_path / "cache" / "models").exists()


def repeating(tmp_path, copies):
    """Some documents of the training half stand in the test half too, with one word added."""
    texts = corpora.documents()
    lines = [*texts[:300], *(f"{text} again" for text in texts[:copies]), *texts[300 + copies :]]
    (tmp_path / "pairs.csv").write_text("\n".join(map(",".join, corpora.pairs())), encoding="utf-8")
    return {
        "corpus": corpora.write(tmp_path / "corpus.txt", lines),
        "pairs": tmp_path / "pairs.csv",
        "models": "its",
    }


def test_items_that_training_has_seen_are_dropped_and_counted_unless_they_are_kept(run, tmp_path, capsys):
    flags = repeating(tmp_path, 30)
    kept = load_run(run(settings="[pairs]\ndrop_seen_items = false", **flags).folder).predictions
    dropped = load_run(run(**flags).folder).predictions
    assert f"Dropped {len(kept) - len(dropped)} test items" in capsys.readouterr().out
    # Only an item within five words of the added word has a new window.
    assert len(kept) - len(dropped) == len(kept.query("doc < 330 and position < 55")) > 0
    assert not len(dropped.query("doc < 330 and position < 55"))


def test_halves_that_are_mostly_the_same_text_stop_the_run(run, tmp_path, capsys):
    run(**repeating(tmp_path, 150), succeeds=False)
    assert "The test half repeats the training half" in capsys.readouterr().err


def test_a_rule_has_its_random_control_beside_it_unless_that_is_switched_off(run):
    assert load_run(run(models="ridge").folder).summary.model.tolist() == ["ridge", "ridge-random"]
    assert load_run(
        run(settings="[run]\ncontrols = false", models="ridge").folder
    ).summary.model.tolist() == ["ridge"]
