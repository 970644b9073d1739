import shutil

import luigi
import numpy as np

from conf.errors import UserError
from pipeline import RunSimulation
from tests import corpora
from tests.end_to_end.running import SETTINGS, steps, table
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
            seen.extend(table(self.requires(), "summary")["sim"].to_pylist())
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
    monkeypatch.setattr("pipeline.steps.base.download", download)
    run(homonyms="edom", models="its", out=tmp_path, succeeds=False)
    assert capsys.readouterr() == ("", "Error: Cannot download it.\n")
    for _ in range(2):
        assert set(
            table(run(homonyms="edom", models="its", out=tmp_path), "pairs")["target_homonym"].to_pylist()
        ) == {"bank"}
    assert attempts == ["edom", "edom"]
