import bz2
import gzip
import io
import lzma
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conf.errors import UserError
from udfs.reading import text
from udfs.reading.text import check_encoding, read_lines

PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".XZ": lzma.compress}


def word_file():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("word/document.xml", "<p>words</p>")
    return data.getvalue()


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
        patch.setattr(text, "_CHUNK_BYTES", chunk)
        assert list(read_lines(path)) == lines


def test_latin_1_needs_its_name(tmp_path):
    path = tmp_path / "old.txt"
    path.write_bytes("the café isn’t open".encode("cp1252"))
    with pytest.raises(UserError, match=r"old\.txt is not utf-8 .*caf.*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, "Latin-1")) == ["the café isn’t open"]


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
        b"<?xml version='1.0'?>\n<svg/>",
        "no mark".encode("utf-16-le"),
        word_file(),
    ],
    ids=["plain-pdf", "pdf", "png", "jpeg", "rtf", "svg", "declared-svg", "utf-16", "docx"],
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
