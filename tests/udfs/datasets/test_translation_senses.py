from collections import Counter

import pytest

from conf.errors import UserError
from conf.schema import SenseSettings
from udfs.corpus.tokenizer import words_of
from udfs.datasets.senses import load_senses
from udfs.datasets.translations import variants


def parallel_text():
    translations = ["Interesse"] * 4 + ["Zinsen"] * 2 + ["Zins", "Bedeutung", "die", "die"]
    rows = [
        (f'" {n} , the interest', f"{word} die die die", "3-1 4-0") for n, word in enumerate(translations)
    ]
    rows += [(f"interest rates {n}", "Zinssätze", "0-0 1-0") for n in range(2)]
    rows += [(f"interest group {n}", "Lobby", "0-0 1-0") for n in range(3)]
    return rows + [(f"{n} interest", "großer Nutzen", "1-0 1-1") for n in range(3)]


def load(path, text, **settings):
    path.write_bytes(text.encode())
    return load_senses(SenseSettings(dataset=str(path), **{"min_examples": 2} | settings))


def as_lines(rows):
    return "\n".join(" ||| ".join(row) for row in rows)


def test_variants_merge_and_noise_is_dropped(tmp_path):
    data = load(tmp_path / "text.align", as_lines(parallel_text()))
    labels = data.labels.to_pylist()
    assert Counter(label["sense"] for label in labels) == {"interesse": 4, "zinsen": 5}
    assert {words_of(data.texts[label["row"]])[label["position"]] for label in labels} == {"interest"}
    assert data.cross_validated


def test_a_table_and_a_windows_file_read_like_plain_lines(tmp_path):
    plain = load(tmp_path / "text.txt", as_lines(parallel_text()))
    table = "Target\tSource\tAlignment\n" + "\n".join(f"{t}\t{s}\t{a}" for s, t, a in parallel_text())
    windows = "\ufeff\r\n" + as_lines(parallel_text()).replace("\n", "\r\n\r\n")
    for other in load(tmp_path / "text.tsv", table), load(tmp_path / "windows.txt", windows):
        assert (other.texts, other.labels) == (plain.texts, plain.labels)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("zins", "zinsen", True),
        ("land", "ländern", True),
        ("staaten", "mitgliedstaat", True),
        ("zins", "interesse", False),
        ("ei", "zeit", False),
        ("银行", "河岸", False),
    ],
)
def test_variants_share_a_stem(first, second, expected):
    assert variants(first, second) == variants(second, first) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a b ||| c", "line 2: it has 2 parts"),
        ("a b ||| c ||| 1-1", "line 2: the link 1-1 lies outside 2 source and 1 target"),
        ("a b ||| c ||| 0:0", "line 2: '0:0' is not a link"),
        ("a b ||| c |||", "No word has two translations"),
    ],
)
def test_mistakes_in_aligned_text_are_named(tmp_path, line, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path / "text.txt", f"bank ||| Bank ||| 0-0\n{line}")


def test_a_word_that_was_asked_for_must_have_two_senses(tmp_path):
    with pytest.raises(UserError, match="'rates' does not have two translations"):
        load(tmp_path / "text.txt", as_lines(parallel_text()), words=["Interest", "rates"])


def test_comtrans_gives_interest_its_two_senses(shared_data):
    data = load_senses(SenseSettings(dataset="comtrans", words=["interest"]))
    assert set(data.labels["sense"].to_pylist()) == {"interesse", "zinsen"}
