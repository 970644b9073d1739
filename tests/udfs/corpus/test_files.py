import bz2
import gzip
import io
import lzma
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conf.errors import UserError
from udfs.corpus import files
from udfs.corpus.files import check_encoding, find_files, read_lines

PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".XZ": lzma.compress}


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("words")
    return [folder / name for name in names]


def word_file():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("word/document.xml", "<p>words</p>")
    return data.getvalue()


def test_a_folder_gives_its_visible_files_in_order(tmp_path):
    visible = make(tmp_path, "_a.txt", "b é/c:1.txt", "d.txt")
    make(tmp_path, ".DS_Store", ".git/config", "__MACOSX/x", "Thumbs.db", "~$draft.docx")
    (tmp_path / "b é" / "loop").symlink_to(tmp_path)
    assert find_files(str(tmp_path)) == find_files(f"{tmp_path}/*") == visible


def test_a_real_path_wins_over_glob_syntax(tmp_path):
    bracketed, _, deep, _ = make(tmp_path, "run[1]/a.txt", "run1/a.txt", "run[1]/b/c.txt", "run[1]/d.md")
    assert find_files(str(bracketed)) == [bracketed]
    assert find_files(f"{tmp_path}/run[1]/**/*.txt") == [bracketed, deep]


def test_a_relative_glob_works(tmp_path, monkeypatch):
    make(tmp_path, "a.txt", "b.md")
    monkeypatch.chdir(tmp_path)
    assert [path.name for path in find_files("*.txt")] == ["a.txt"]


def test_a_missing_or_empty_corpus_is_named(tmp_path):
    with pytest.raises(UserError, match=r"no file or folder .*absent"):
        find_files(str(tmp_path / "absent"))
    (tmp_path / "a.txt").touch()
    with pytest.raises(UserError, match="is empty"):
        find_files(str(tmp_path))
    (tmp_path / "link").symlink_to("gone")
    with pytest.raises(UserError, match="link is a broken link"):
        find_files(str(tmp_path))


@settings(derandomize=True, database=None, deadline=None)
@given(
    lines=st.lists(st.text("aé ह😀\u2028\x0c", max_size=6), max_size=6),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    saved=st.sampled_from(
        [("", "utf-8"), *(("\ufeff", name) for name in ["utf-8", "utf-16-le", "utf-16-be"])]
    ),
    suffix=st.sampled_from(list(PACKERS)),
    chunk=st.integers(1, 9),
)
def test_lines_survive_any_way_of_saving(tmp_path_factory, lines, end, saved, suffix, chunk):
    path = tmp_path_factory.getbasetemp() / f"saved.txt{suffix}"
    mark, encoding = saved
    path.write_bytes(PACKERS[suffix]((mark + "".join(line + end for line in lines)).encode(encoding)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_CHUNK_BYTES", chunk)
        assert list(read_lines(path)) == lines


def test_latin_1_needs_its_name(tmp_path):
    path = tmp_path / "old.txt"
    path.write_bytes("the café isn’t open".encode("cp1252"))
    with pytest.raises(UserError, match=r"old\.txt is not utf-8 .*caf.*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, "Latin-1")) == ["the café isn’t open"]


def test_utf_8_is_not_garbled_by_another_encoding(tmp_path):
    path = tmp_path / "new.txt"
    path.write_bytes("the café".encode())
    with pytest.raises(UserError, match=r"new\.txt is UTF-8"):
        list(read_lines(path, "latin-1"))


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize(
    "data",
    [
        b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>",
        b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"\xff\xd8\xff\xe0\0\x10JFIF\0",
        b"{\\rtf1\\ansi words}",
        b"<svg width='1'/>",
        "no mark".encode("utf-16-le"),
        word_file(),
    ],
    ids=["plain-pdf", "pdf", "png", "jpeg", "rtf", "svg", "utf-16", "docx"],
)
def test_other_files_are_named_not_read(tmp_path, data, encoding):
    (tmp_path / "stray").write_bytes(data)
    with pytest.raises(UserError, match="stray is not plain text"):
        list(read_lines(tmp_path / "stray", encoding))


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".XZ"])
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:20] + bytes(9) + data[29:]])
def test_a_damaged_archive_is_named(tmp_path, suffix, damage):
    path = tmp_path / f"cut{suffix}"
    path.write_bytes(damage(PACKERS[suffix](str(list(range(500))).encode())))
    with pytest.raises(UserError, match=r"cut\."):
        list(read_lines(path))


@pytest.mark.parametrize("name", ["klingon", "", "base64", "rot13"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(UserError, match="Unknown --encoding"):
        check_encoding(name)
