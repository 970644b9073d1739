"""Results and models that a released version wrote still open, whole. The folders are never regenerated.

Those in stored/format-1 were made from tests/corpora.py. The run's report and figures are left out for size.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from pipeline import load_model
from pipeline.report import printing
from tests.made_up_runs import write_report
from udfs.storage import read_json

STORED = Path(__file__).parent / "stored" / "format-1"
ANSWERS = read_json(STORED / "answers.json")


def test_a_stored_run_reads_prints_and_reports(tmp_path, capsys):
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    predictions, summary = (pd.read_parquet(run / f"{name}.parquet") for name in ("predictions", "summary"))
    accuracy = predictions.groupby("model").correct.mean().to_dict()
    assert accuracy == pytest.approx(ANSWERS["accuracy"])
    assert summary[summary.sim.isna()].set_index("model").accuracy.to_dict() == pytest.approx(accuracy)
    printing.show(run)
    write_report(run, read_json(run / "run.json"))
    for shown in (capsys.readouterr().out, (run / "report.html").read_text(encoding="utf-8")):
        assert f"{accuracy['cbow']:.3f}" in shown


@pytest.mark.parametrize("name", ["cbow", "its", "ridge"])
def test_a_stored_model_gives_the_answers_that_it_gave(name):
    model, asked, answers = load_model(STORED / "models" / name), ANSWERS["asked"], ANSWERS[name]
    assert [score.label for score in model.neighbours(asked["word"], top=3)] == answers["neighbours"]
    reading = model.disambiguate(asked["sentence"], asked["senses"])
    assert [score.cosine for score in reading.scores] == pytest.approx(answers["cosines"], abs=1e-5)
    assert all(asked["word"] in line for sense in model.senses(asked["word"]) for line in sense.lines)
