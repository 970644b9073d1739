from conf.schema import CorpusSettings
from jobs.tokenize_corpus import file_groups
from tests import corpora
from udfs.corpus import chunks


def test_many_small_files_become_few_tasks(tmp_path):
    files = [corpora.write(tmp_path / "small.txt", corpora.documents()[:3])] * 50_000
    groups = file_groups(files)
    assert sum(map(len, groups)) == 50_000
    assert 2 <= len(groups) <= 20


def test_one_large_file_becomes_many_chunks_to_tokenize(tmp_path, monkeypatch):
    file = corpora.write(tmp_path / "large.txt")
    monkeypatch.setattr(chunks, "CHUNK_CHARACTERS", len(file.read_text(encoding="utf-8")) // 10)
    chunks.read_chunks([file], CorpusSettings(), tmp_path / "0")
    assert len(list(tmp_path.glob("*.raw"))) == 10
