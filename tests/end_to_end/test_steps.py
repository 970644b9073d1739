"""Steps are ordinary Luigi tasks, and the manual's way to add one works."""

import re
import shutil
from collections import Counter

import luigi
import pytest
from luigi.task_register import Register

import pipeline
from pipeline.step import Step
from tests import corpora
from tests.end_to_end import running
from tests.end_to_end.running import ROOT, SETTINGS, table
from udfs.corpus.tokenizer import words_of

STEPS = (
    "TokenizeCorpus SamplePairs FindTrials FitModels ScoreItems MeasureRetention Aggregate "
    "FitOnWholeCorpus SaveModels ReadSenses ScoreSenses AggregateSenses ScoreVectors "
    "ProbeLanguage TabulateProbes"
)


@pytest.fixture(scope="module")
def flags(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("steps")
    rows = [("word", "sense", "sentence"), *corpora.sense_rows()]
    (folder / "senses.csv").write_text("\n".join(map(",".join, rows)), encoding="utf-8")
    (folder / "settings.toml").write_text(
        f'{SETTINGS}[senses]\ndataset = "senses.csv"\n[vectors]\nbenchmarks = ["simlex999"]\n'
        "[artificial]\nsentences = 500\nseeds = 1\ncurve = []"
    )
    return [
        "--corpus",
        corpus,
        "--config",
        folder / "settings.toml",
        "--models",
        "prototype",
        "--out",
        folder / "out",
    ]


@pytest.mark.parametrize("name", STEPS.split())
def test_every_step_runs_by_itself_from_its_flags(name, flags, capsys):
    assert pipeline.RunStudy  # which has imported every step
    assert luigi.run([name, *map(str, flags), "--local-scheduler", "--no-lock"])
    assert "Output: " in capsys.readouterr().out
    step = Register.get_task_cls(name)(
        **{flag[2:]: value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
    )
    assert isinstance(step, Step) and step.complete()
    assert all(isinstance(target, luigi.Target) for target in luigi.task.flatten(step.output()))


def test_the_manuals_toy_experiment_takes_two_files(corpus, tmp_path):
    for package in ("conf", "udfs", "jobs", "pipeline"):
        shutil.copytree(ROOT / package, tmp_path / "source" / package)
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    files = re.findall(r"`([\w/]+\.py)`:\n\n```python\n(.*?)```", page, re.S)
    assert len(files) == 2
    for name, source in files:
        (tmp_path / "source" / name).write_text(source)
    result = running.luigi(
        "WordLengths", "--corpus", corpus, cwd=tmp_path, env={"PYTHONPATH": str(tmp_path / "source")}
    )
    assert (result.returncode, result.stderr) == (0, "")
    counted = {
        row["letters"]: row["tokens"] for row in table(tmp_path / "results/latest", "lengths").to_pylist()
    }
    expected = Counter(len(word) for text in corpora.documents() for word in words_of(text))
    assert +Counter(counted) == expected
    assert (
        f"commonest length is {expected.most_common(1)[0][0]}"
        in (tmp_path / "results/latest/report.html").read_text()
    )
