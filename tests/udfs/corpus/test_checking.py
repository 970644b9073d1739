import zipfile

import pytest

from conf.errors import UserError
from tests import corpora
from tests.tokenizing import build, build_from
from udfs.corpus.demo import demo_path

TEXTS = corpora.documents()[:120]
ANNOTATED = {
    "CHILDES tiers": lambda text: f"*MOT:\t{text} %mor:\tdet|the n|ball .",
    "COCA's marks": lambda text: f"@@4000241 {text} @ @ @ @ @ @ @ @ @ @ so",
    "markup tags": lambda text: text.replace(". ", ". <p> "),
    "part-of-speech tags": lambda text: text.replace(" the ", " the|DT|the "),
    "labels before the text": lambda text: f"doc_17\t{text}",
    "JSON or escaped": lambda text: text.encode("unicode_escape").decode(),
    "wiki or LaTeX": lambda text: f"{text} [[Category:Words]]",
    "UTF-8 that was read in another": lambda text: text.encode().decode("latin-1"),
    "Project Gutenberg's licence": lambda text: f"{text} See the Project Gutenberg-tm License.",
}


@pytest.mark.parametrize("cause", ANNOTATED)
def test_marks_stop_the_run_with_a_sample(tmp_path, cause):
    with pytest.raises(UserError, match=rf"has {cause}.*corpus\.txt: “.+”.*\n.*check = false"):
        build(tmp_path, map(ANNOTATED[cause], TEXTS))


def test_the_setting_turns_a_stop_into_a_note(tmp_path):
    [note] = build(tmp_path, map(ANNOTATED["CHILDES tiers"], TEXTS), check=False).facts["notes"]
    assert "240 in" in note and "*MOT:" in note


def test_a_few_marks_are_a_note(tmp_path):
    [note] = build(tmp_path, [*TEXTS, TEXTS[0] + " a <b>bold</b> word"]).facts["notes"]
    assert "<b>bold</b>" in note


def test_utf_8_under_another_encoding_is_caught(tmp_path):
    with pytest.raises(UserError, match="leave --encoding out"):
        build(tmp_path, TEXTS, encoding="latin-1")


def test_a_label_on_every_word_is_caught(tmp_path):
    with pytest.raises(UserError, match=r"looks like a label.*“o "):
        build(tmp_path, [text.replace(" ", " O ") for text in TEXTS])


def test_a_half_in_another_language_is_caught(tmp_path):
    texts = [*TEXTS[:60], *(text[::-1] for text in TEXTS[60:])]
    with pytest.raises(UserError, match=r"different languages.* the .*training half.* eht .*test half"):
        build(tmp_path, texts)
    assert build(tmp_path, texts, whole=True).facts["documents"] == 120


def test_english_with_many_numbers_is_english(tmp_path):
    facts = build(tmp_path, [text.replace(" ", f" {n}.5 {n}kg ") for n, text in enumerate(TEXTS)]).facts
    assert (facts["english"], facts["notes"]) == (True, [])


def test_the_demo_corpus_passes(tmp_path):
    assert build_from(tmp_path, [demo_path()]).facts["notes"] == []


@pytest.mark.slow
def test_textbooks_pass(tmp_path, shared_data):
    facts = build_from(tmp_path, [shared_data / "openstax.txt.gz"]).facts
    assert (facts["tokens"], facts["notes"]) == (6_994_655, [])


@pytest.mark.slow
def test_childrens_books_pass(tmp_path, shared_data):
    zipfile.ZipFile(shared_data / "chilit.zip").extractall(tmp_path)
    assert build_from(tmp_path, sorted(tmp_path.glob("chilit/*")), layout="files").facts["notes"] == []


def test_german_and_french_pass_apart_and_not_as_halves(tmp_path, shared_data):
    archive = zipfile.ZipFile(shared_data / "nltk_data" / "corpora" / "comtrans.zip")
    lines = archive.read("comtrans/alignment-de-fr.txt").decode("latin-1").split("\n")[:9000]
    for texts in lines[0::3], lines[1::3]:
        [note] = build(tmp_path, texts, layout="lines").facts["notes"]
        assert "not English" in note
    with pytest.raises(UserError, match="different languages"):
        build(tmp_path, lines[0::3] + lines[1::3], layout="lines")
