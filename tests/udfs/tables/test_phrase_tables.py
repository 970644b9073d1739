"""Phrases as people type them: in lists, pairs and sentences."""

import pytest

from conf.errors import UserError
from udfs.tables.pairs import read_pair_table
from udfs.tables.phrase_lists import read_phrase_list
from udfs.tables.sentences import locate
from udfs.tables.word_lists import read_word_list


@pytest.fixture
def file(tmp_path):
    def write(content, encoding="utf-8"):
        (tmp_path / "a.csv").write_text(content, encoding=encoding)
        return tmp_path / "a.csv"

    return write


@pytest.mark.parametrize(
    "content",
    [
        "New York\nhot-dog\n",
        '# mine, all of them\n"new_york",,\n\nhot  dog # food\nbank\n',
        "new york\nword\nhot dog",
        "Phrase\nnew york\nhot dog",
        "My list\nid;word;phrase\n1;big city;new york\n2;;hot dog",
    ],
)
def test_a_list_of_phrases_is_read(file, content):
    assert read_phrase_list(file(content)) == {"new_york", "hot_dog"}


@pytest.mark.parametrize(
    ("content", "message"),
    [("new york\t12\nhot dog\t7", "row 1"), ("new york, hot dog", "row 1"), ("cat\ndog", "no phrase")],
)
def test_a_bad_list_of_phrases_is_named(file, content, message):
    with pytest.raises(UserError, match=message):
        read_phrase_list(file(content))


def test_pairs_may_hold_phrases(file):
    table = read_pair_table(file("New York,hot-dog\nhen,second\niron_maiden,cat"))
    assert table.words == [("new_york", "hot_dog"), ("hen", "second"), ("iron_maiden", "cat")]
    assert len(read_pair_table(file("New York,pizza\nfirst,second\ncat,pen")).words) == 3
    with pytest.raises(UserError, match="'new_york' is already in row 1"):
        read_pair_table(file("new york,cat\nNew-York,pen"))


def test_a_list_names_what_is_not_one_word(file):
    with pytest.raises(UserError, match="'and/or' is not one word"):
        read_word_list(file("the\nand/or\n"))


@pytest.mark.parametrize(
    ("sentence", "word", "position", "expected"),
    [
        ("the [Big Apple] shines", None, None, (1, 2, "big_apple")),
        ("the [big_apple] shines", "big apple", 1, (1, 1, "big_apple")),
        ("the big-apple shines", "big_apple", None, (1, 2, "big_apple")),
        ("[sic] two [hot dogs]", "hot dog", None, (2, 2, "hot_dogs")),
        ("[citation needed] a [bank]", None, None, (3, 1, "bank")),
        ("[citation needed] a bank", None, 3, (3, 1, "bank")),
        ("[1 2] iron_maiden [plays]", None, None, (3, 1, "plays")),
    ],
)
def test_a_phrase_can_be_the_target(sentence, word, position, expected):
    target = locate(sentence, word, position)
    assert (target.position, target.length, target.word) == expected


@pytest.mark.parametrize("read", [read_pair_table, read_word_list, read_phrase_list])
def test_utf8_is_not_read_as_latin1(file, read):
    content = "# a comment\n" * 9000 + "café noir\n"
    with pytest.raises(UserError, match="is UTF-8 text, and --encoding latin-1"):
        read(file(content), "latin-1")
    expected = read(file(content))
    assert (
        read(file(content, "latin-1"), "latin-1") == read(file(content, "utf-8-sig"), "latin-1") == expected
    )
