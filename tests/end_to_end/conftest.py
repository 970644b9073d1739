import luigi
import pytest

import pipeline
from tests import corpora
from tests.end_to_end.running import SETTINGS


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return corpora.write(tmp_path_factory.mktemp("corpus") / "corpus.txt")


@pytest.fixture(scope="session")
def run(corpus, tmp_path_factory):
    """Runs a task in this process, so that all tests share one Spark session, and returns the task."""
    shared_out = tmp_path_factory.mktemp("results")

    def run(task="RunSimulation", settings="", folder=None, succeeds=True, **flags):
        config = (folder or tmp_path_factory.mktemp("config")) / "settings.toml"
        config.write_text(settings if "[pairs]" in settings else settings + "\n" + SETTINGS, encoding="utf-8")
        flags = {"corpus": corpus, "config": config, "out": shared_out} | flags
        command = getattr(pipeline, task)(**flags)
        assert luigi.build([command], local_scheduler=True) == succeeds
        return command

    return run
