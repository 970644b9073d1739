import gzip
import pickle

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from conf.errors import UserError
from udfs.models.spaces.pretrained import Pretrained

ENTRIES = ["Bank", "</s>", "bank", "New_York", "don’t", "river.", "cafe\u0301", "river"]
VECTORS = np.random.default_rng(0).normal(size=(8, 4)).astype(np.float32)


def write(path, format):
    vectors = KeyedVectors(4)
    vectors.add_vectors(ENTRIES, VECTORS)
    vectors.save_word2vec_format(str(path), binary=format.endswith("binary"), write_header=format != "glove")
    return str(path)


def check(space):
    assert space.words == ["bank", "don't", "café", "river"]
    np.testing.assert_array_equal(space.contexts, VECTORS[[0, 4, 6, 7]])


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "glove"])
def test_entries_are_spelt_as_tokens_and_the_first_wins(train, tmp_path, format):
    model = Pretrained(file=write(tmp_path / "vectors", format), format=format)
    check(train(model, ["any text"]))
    assert train(model.model_copy(update={"max_words": 5}), ["any text"]).words == ["bank", "don't"]


@pytest.mark.parametrize("format", ["word2vec", "glove"])
def test_a_compressed_file_from_windows_reads_alike(train, tmp_path, format):
    write(tmp_path / "clean", format)
    text = (tmp_path / "clean").read_text("utf-8").replace("\n", "\r\n")
    (tmp_path / "saved.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    check(train(Pretrained(file=str(tmp_path / "saved.gz"), format=format), ["any text"]))


def test_fasttexts_own_format_gives_its_composed_vectors(train, tmp_path):
    model = FastText([["river", "bank", "money"]] * 5, vector_size=4, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    space = train(Pretrained(file=str(tmp_path / "model.bin"), format="fasttext-binary"), ["any text"])
    assert len(space.words) == 3
    np.testing.assert_allclose(space.contexts, model.wv[space.words], atol=1e-6)


FORMATS = ["word2vec", "word2vec-binary", "glove", "fasttext-binary"]


@pytest.mark.parametrize(
    ("written", "read"), [(a, b) for a in [*FORMATS[:3], "pickle", "empty"] for b in FORMATS if a != b]
)
def test_another_format_is_explained(train, tmp_path, written, read):
    path = tmp_path / "vectors"
    if written in FORMATS:
        write(path, written)
    else:
        path.write_bytes(pickle.dumps(VECTORS) if written == "pickle" else b"")
    with pytest.raises(UserError, match="Set the model's `format`"):
        train(Pretrained(file=str(path), format=read), ["any text"])


def test_the_file_is_keyed_and_checked_and_never_merged(tmp_path):
    model = Pretrained.parse({"file": "absent.vec"}, "models.mine", tmp_path)
    assert model.files() == [tmp_path / "absent.vec"]
    assert not any(need.rewritten for need in model.all_needs().values())
    with pytest.raises(UserError, match="no file"):
        model.check()
