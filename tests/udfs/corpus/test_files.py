import pytest

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.corpus.files import check_readable, find_files


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("words")
    return [folder / name for name in names]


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


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"%PDF-1.4", "not plain text"),
        ("a.txt", b"caf\xe9 au lait", "not utf-8"),
        ("a.txt.gz", b"words", "Replace or remove"),
        ("a.xml", b"<text><p>a</b></text>", "not well-formed"),
        ("a.jsonl", b'{"body": "a"}', "text_column"),
        ("a.csv", b"id,body\n1,a", "text_column"),
        ("a.parquet", b"words", "not a Parquet"),
        ("a.conllu", b"words", "line 1"),
        ("a.srt", b"words", "no subtitle times"),
    ],
)
@pytest.mark.parametrize("good_files", [0, 2])
def test_an_unreadable_file_is_named_from_its_first_part(tmp_path, name, content, message, good_files):
    (tmp_path / name).write_bytes(content)
    files = [*make(tmp_path, "good.txt") * good_files, tmp_path / name]
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        check_readable(files, CorpusSettings())


@pytest.mark.parametrize(
    ("name", "start", "line"),
    [
        ("a.txt", "", "words "),
        ("a.xml", "<text>", "<p>words</p>\n"),
        ("a.html", "", "words\n"),
        ("a.srt", "", "00:01.000 --> 00:02.000\nwords\n\n"),
        ("a.conllu", "", "1\twords" + "\t_" * 8 + "\n\n"),
    ],
)
def test_only_the_first_part_is_read(tmp_path, name, start, line):
    (tmp_path / name).write_bytes((start + line * 50_000).encode() + b"\xff")
    check_readable([tmp_path / name], CorpusSettings())
