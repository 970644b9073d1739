import pytest

from udfs.storage import Artefact


@pytest.fixture
def artefact(tmp_path):
    (tmp_path / "scratch").mkdir()
    return Artefact(tmp_path / "kind" / "key", tmp_path / "scratch")


def write(artefact, text):
    with artefact.writing() as folder:
        (folder / "part").mkdir()
        (folder / "part" / "file").write_text(text)


def test_a_failure_commits_nothing(artefact):
    with pytest.raises(ZeroDivisionError), artefact.writing() as folder:
        (folder / "half").write_text(str(1 / 0))
    assert not artefact.path.exists()


def test_the_first_of_two_writers_wins_and_both_succeed(artefact):
    write(artefact, "first")
    write(artefact, "second")
    assert (artefact.path / "part" / "file").read_text() == "first"
    assert not list(artefact.scratch.iterdir())


@pytest.mark.parametrize("file", ["part/file", "manifest.json", "extra"])
def test_damage_is_seen_and_replaced(artefact, file):
    write(artefact, "good")
    (artefact.path / file).write_text("bad")
    assert not artefact.intact()
    write(artefact, "good")
    assert artefact.intact()
