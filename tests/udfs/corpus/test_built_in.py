import shutil

import pytest

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.corpus.built_in import BUILT_IN, DOWNLOADS, corpus_files
from udfs.corpus.layouts import layout_of, read_documents

CHILIT = CorpusSettings(path="chilit")


def books():
    files = corpus_files("chilit")
    return [book.text for file in files for book in read_documents(file, layout_of(file, CHILIT), CHILIT)]


def test_every_built_in_corpus_names_its_downloads():
    assert tuple(DOWNLOADS) == BUILT_IN


def test_chilit_is_a_document_a_book_from_a_folder_or_a_zip(tmp_path, monkeypatch):
    monkeypatch.setenv("HOMONYMLAB_DATA", str(tmp_path))
    (folder := tmp_path / "chilit").mkdir()
    (folder / "b.txt").write_bytes("\ufeffOnce upon\r\na time.\r\n\r\nThe end.".encode())
    (folder / "a.txt").write_text("Another\nbook")
    (folder / "._a.txt").write_bytes(b"\xff")
    assert books() == ["Another book", "Once upon a time. The end."]
    shutil.make_archive(folder, "zip", tmp_path, "chilit")
    shutil.rmtree(folder)
    assert books() == ["Another book", "Once upon a time. The end."]
    (tmp_path / "chilit.zip").write_bytes(b"cut short")
    with pytest.raises(UserError, match="download it again"):
        books()


def test_the_real_chilit_has_71_books(shared_data):
    assert len(books()) == 71
