import shutil

import luigi
import numpy as np

from pipeline import RunSimulation
from tests import corpora
from tests.end_to_end.running import SETTINGS, steps, table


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
