import gzip
import pickle
import zipfile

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
    assert space.words == ["bank", "new_york", "don't", "café", "river"]
    np.testing.assert_array_equal(space.contexts, VECTORS[[2, 3, 4, 6, 7]])


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "glove"])
def test_entries_are_spelt_as_tokens_and_lower_case_wins(train, tmp_path, format):
    model = Pretrained(file=write(tmp_path / "vectors", format), format=format)
    check(train(model, ["any text"]))
    check(train(Pretrained(file=model.file), ["any text"]))
    assert train(model.model_copy(update={"max_words": 5}), ["any text"]).words == [
        "bank",
        "new_york",
        "don't",
    ]


@pytest.mark.parametrize("format", ["word2vec", "glove"])
def test_a_compressed_file_from_windows_reads_alike(train, tmp_path, format):
    write(tmp_path / "clean", format)
    text = (tmp_path / "clean").read_text("utf-8").replace("\n", "\r\n")
    (tmp_path / "saved.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    check(train(Pretrained(file=str(tmp_path / "saved.gz"), format=format), ["any text"]))


def binary(*entries):
    return b"%d 2\n" % len(entries) + b"".join(
        entry + b" " + np.array(vector, "<f4").tobytes() + b"\n" for entry, vector in entries
    )


PUBLISHED = {
    "spaces in an entry": b"oak 1 2\n. . . 9 9\nat a@b.org 9 9\nelm 3 4\n\n",
    "a no-break space": "oak 1 2\nelm\u00a0 9 9\n\u00a0 9 9\nelm 3 4\n".encode(),
    "a blank entry": b"3 2\noak 1 2 \n  9 9 \nelm 3 4 \n",
    "tabs": b"oak\t1\t2\nelm\t3\t4\n",
    "a capital first": b"4 2\nOak 9 9\noak 1 2\nElm 3 4\nELM 9 9\n",
    "a cut letter": b"3 2\noak 1 2\nelm\xc3 9 9\nelm 3 4\n",
    "a cut letter in binary": binary((b"oak", [1, 2]), (b"elm\xc3", [9, 9]), (b"elm", [3, 4])),
    "two cut alike": binary((b"oak", [1, 2]), (b"e\xc3", [9, 9]), (b"e\xc4", [9, 9]), (b"elm", [3, 4])),
}


@pytest.mark.parametrize("form", PUBLISHED)
@pytest.mark.parametrize("name", ["vectors", "vectors.gz", "vectors.zip"])
def test_files_are_read_as_they_are_published(train, tmp_path, form, name):
    if name.endswith(".zip"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("inside/vectors", PUBLISHED[form])
    else:
        (tmp_path / name).write_bytes(gzip.compress(PUBLISHED[form]) if "." in name else PUBLISHED[form])
    space = train(Pretrained(file=str(tmp_path / name)), ["any text"])
    assert (space.words, space.contexts.tolist()) == (["oak", "elm"], [[1, 2], [3, 4]])


def test_one_file_of_several_in_a_zip_must_be_named(train, tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("2d.txt", "oak 1 2")
        archive.writestr("3d.txt", "oak 1 2 3")
    with pytest.raises(UserError, match=r"`member`.*2d\.txt, 3d\.txt"):
        train(Pretrained(file=str(tmp_path / "glove.zip")), ["any text"])
    assert train(Pretrained(file=str(tmp_path / "glove.zip"), member="3d.txt"), ["a"]).contexts.shape == (
        1,
        3,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"3 2\noak 1 2\nelm 3 4\n", "ends after 2 of its 3 words"),
        (b"oak 1 2\nelm 3", "line 2 is not a word and 2 numbers"),
        (b"oak 1 2\nelm 0.3 0.4 0.5", "line 2 is not a word and 2 numbers"),
        (b"oak 1,5 2,5", "decimal points"),
        (b"oak 1 2\nb\xfcche 3 4", "not UTF-8"),
        (b"oak 1 nan", "not finite"),
        (binary((b"oak", [1, 2]))[:-4], "Download it again"),
    ],
)
def test_a_damaged_file_is_explained(train, tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(UserError, match=message):
        train(Pretrained(file=str(tmp_path / "vectors")), ["any text"])


def test_fasttexts_own_format_gives_its_composed_vectors(train, tmp_path):
    model = FastText([["river", "bank", "money"]] * 5, vector_size=4, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    space = train(Pretrained(file=str(tmp_path / "model.bin"), format="fasttext-binary"), ["any text"])
    assert len(space.words) == 3
    np.testing.assert_allclose(space.contexts, model.wv[space.words], atol=1e-6)
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.write(tmp_path / "model.bin", "model.bin")
    zipped = train(Pretrained(file=str(tmp_path / "model.zip")), ["any text"])
    np.testing.assert_array_equal(zipped.contexts, space.contexts)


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
    with pytest.raises(UserError, match=r"Leave out the model's `format`|is not a file of word vectors"):
        train(Pretrained(file=str(path), format=read), ["any text"])


def test_the_file_is_keyed_and_checked_and_never_merged(tmp_path):
    model = Pretrained.parse({"file": "absent.vec"}, "models.mine", tmp_path)
    assert model.files() == [tmp_path / "absent.vec"]
    assert not any(need.rewritten for need in model.all_needs().values())
    with pytest.raises(UserError, match="no file"):
        model.check()
