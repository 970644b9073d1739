import pytest

from conf.errors import UserError
from udfs.tables.sentences import LabelledSentence, locate, read_senses


@pytest.mark.parametrize(
    ("sentence", "word", "position", "expected"),
    [
        ("the [bank] of the river", None, None, ("the bank of the river", 1)),
        ('Well, "the Bank" shut', "BANK", "", ('Well, "the Bank" shut', 2)),
        ("a bank by a [bank]", "bank", 4, ("a bank by a bank", 4)),
        ("a bank by a bank", "bank", "4.0", ("a bank by a bank", 4)),
        ("a bank by a bank", None, 0, ("a bank by a bank", 0)),
        ("a bank of [banks]", "bank", None, ("a bank of banks", 3)),
        ("two [mice]", "mouse", None, ("two mice", 1)),
        ("the [bank]'s rate", "bank", None, ("the bank's rate", 1)),
        ("[1] the bank [in town]", "bank", None, ("[1] the bank [in town]", 2)),
        ("teh [sic] [spring]", "spring", None, ("teh [sic] spring", 2)),
        ("teh [sic] spring", "spring", 2, ("teh [sic] spring", 2)),
    ],
)
def test_the_target_is_found(sentence, word, position, expected):
    assert locate(sentence, word, position) == (*expected, 1)


@pytest.mark.parametrize(
    ("sentence", "word", "position", "message"),
    [
        ("the bank", None, None, "no word is marked"),
        ("the banks", "bank", None, "lacks 'bank'"),
        ("a bank by a bank", "bank", None, "occurs 2 times"),
        ("the bank shut", "bank", 2, "'bank' is word 1"),
        ("the [bank] shut", None, 2, "is word 1"),
        ("the bank", None, 2, "has 2 words"),
        ("the bank", "bank", -1, "whole number"),
        ("the [river] bank", "bank", None, "not 'bank'"),
        ("[the] [bank]", None, None, "2 words are in brackets"),
    ],
)
def test_a_doubtful_target_is_refused(sentence, word, position, message):
    with pytest.raises(UserError, match=message):
        locate(sentence, word, position)


def test_an_untidy_table_of_senses_reads_like_a_clean_one(tmp_path):
    (tmp_path / "t.csv").write_text(
        "My senses\n\nWord;SENSE;Sentence ;Split;position\n"
        "Bank;Money;The [bank] shut.;Train;\n;;;;\nbank;money ;A bank, a bank.;test;3\n",
        encoding="utf-8-sig",
    )
    assert read_senses(tmp_path / "t.csv") == [
        LabelledSentence("bank", "Money", "The bank shut.", 1, "train"),
        LabelledSentence("bank", "Money", "A bank, a bank.", 3, "test"),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("bank,a,the river,test", "the sentence lacks 'bank'"),
        ("bank,,the bank,test", "the sense is empty"),
        ("bank,a,the bank,dev", "split is 'dev'"),
        ("bank,a,the bank,", "split is ''"),
    ],
)
def test_a_bad_row_is_named_by_number(tmp_path, row, message):
    (tmp_path / "t.csv").write_text(f"word,sense,sentence,split\nbank,a,a bank,train\n\n{row}")
    with pytest.raises(UserError, match=f"row 4: {message}"):
        read_senses(tmp_path / "t.csv")
