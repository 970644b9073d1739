import shutil
import subprocess
import sys

import luigi
import numpy as np
import pandas as pd
import pytest

from conf.errors import UserError
from pipeline import RunSimulation, RunStudy
from tests import corpora
from tests.end_to_end.running import SETTINGS, clean_environment, steps, table
from udfs.datasets.download import location


def test_a_users_own_task_can_require_a_run_and_keeps_its_own_errors(corpus, tmp_path, caplog):
    (tmp_path / "settings.toml").write_text(SETTINGS)
    seen = []

    class Mine(luigi.Task):
        def requires(self):
            return RunSimulation(
                sim=np.int64(2), corpus=corpus, config=tmp_path / "settings.toml", models="its", out=tmp_path
            )

        def complete(self):
            return False

        def run(self):
            seen.extend(pd.read_parquet(self.input()["summary"].path).sim)
            assert self.input()["report"].exists()
            raise ValueError("my own mistake")

    assert not luigi.build([Mine()], local_scheduler=True)
    assert seen == [2]
    assert "my own mistake" in caplog.text


def test_results_inside_the_corpus_folder_are_not_read_as_text(run, corpus, tmp_path):
    shutil.copy(corpus, tmp_path)
    flags = {"corpus": tmp_path, "out": tmp_path / "results", "models": "its"}
    assert "TokenizeCorpus" in steps(run(**flags))
    assert not steps(run(**flags))


def test_a_stop_word_among_given_pairs_is_pointed_out(run, tmp_path, capsys):
    (tmp_path / "pairs.csv").write_text(f"that,{corpora.pairs()[0][0]}", encoding="utf-8")
    assert table(run(pairs=tmp_path / "pairs.csv", models="its"), "summary")["fallback"].to_pylist() == [1]
    assert "--pairs has stop words (that)" in capsys.readouterr().out


def test_a_data_set_is_downloaded_before_the_first_step_and_only_once(run, tmp_path, monkeypatch, capsys):
    def download(name, progress):
        attempts.append(name)
        if len(attempts) == 1:
            raise UserError("Cannot download it.")
        location(name).parent.mkdir(parents=True)
        location(name).write_text("word,per_million,dominance\nbank,20,0.7\n")

    attempts = []
    monkeypatch.setenv("HOMONYMLAB_DATA", str(tmp_path / "data"))
    monkeypatch.setattr("pipeline.download.download", download)
    run(homonyms="edom", models="its", out=tmp_path, succeeds=False)
    assert capsys.readouterr().err == "Error: Cannot download it.\n"
    for _ in range(2):
        assert set(
            table(run(homonyms="edom", models="its", out=tmp_path), "pairs")["target_homonym"].to_pylist()
        ) == {"bank"}
    assert attempts == ["edom", "edom"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"models": ["cbwo"]}, "Did you mean 'cbow'"),
        ({"sims": 0}, "whole number"),
        ({"corpus": "nowhere.txt"}, "no file or folder"),
        ({"settings": {"pairs": {"cuont": 5}}}, "Did you mean 'count'"),
        ({"settings": {"pears": {}}}, "Did you mean 'pairs'"),
    ],
)
def test_a_mistake_raises_a_user_error(tmp_path, flags, message):
    with pytest.raises(UserError, match=message):
        RunStudy(**flags, out=tmp_path)


def paths(step):
    return [target.path for target in luigi.task.flatten(step.output())]


def test_parameters_serialise_and_give_the_same_task_again(corpus, tmp_path):
    settings = {"pairs": {"count": np.int64(5)}, "models": {"cbow": {"window": [2, 3]}}}
    study = RunStudy(sims=2, models=["cbow", "its"], settings=settings, corpus=corpus, out=tmp_path)
    assert list(study.chosen_models) == ["cbow-window-2", "cbow-window-3", "its"]
    for step in study.upstream():
        again = type(step).from_str_params(step.to_str_params())
        assert again.task_id == step.task_id
        assert paths(again) == paths(step)
    assert not list(tmp_path.iterdir())  # looking wrote nothing


def test_importing_us_leaves_luigi_and_the_signals_alone_and_ids_are_the_same_in_any_process(
    corpus, tmp_path
):
    code = (
        "import logging, signal\nbefore = signal.getsignal(signal.SIGINT)\nimport luigi, pipeline\n"
        "assert not luigi.configuration.get_config().sections()\n"
        "assert not logging.getLogger('luigi-interface').filters\n"
        f"study = pipeline.RunStudy(corpus={str(corpus)!r}, out={str(tmp_path)!r})\n"
        "assert not study.complete()\n"
        "assert signal.getsignal(signal.SIGINT) is before\n"
        "print(study.task_id, study.folder)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], env=clean_environment(), capture_output=True, text=True
    )
    study = RunStudy(corpus=corpus, out=tmp_path)
    assert (done.stderr, done.stdout) == ("", f"{study.task_id} {study.folder}\n")
