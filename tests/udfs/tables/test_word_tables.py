import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from conf.errors import UserError
from udfs.tables.homonyms import read_homonyms
from udfs.tables.pairs import read_pair_table
from udfs.tables.word_lists import read_word_list


def read_pairs(path):
    return read_pair_table(path).words


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "t.csv").write_bytes(content.encode())
        return tmp_path / "t.csv"

    return save


@pytest.mark.parametrize(
    "content",
    [
        "null,true\ncafé,nan",
        "NULL\tTRUE\r\n\r\nCafe\u0301\t nan\r\n",
        "# mine\nnull true\ncafé  nan\n",
        "sep=;\nnull;true;\ncafé;nan;\n",
        "My pairs\n\nnull,true\ncafé,nan",
        "Word 1;Word 2\nnull;true\ncafé;nan",
        "dominant subordinate\nnull true\ncafé nan",
        "# Pairs,today\n\nfirst,second\nnull,true\ncafé,nan",
        '"","V1","V2"\n"1","null","true"\n"2","café","nan"',
        "Pairs\nSubordinate,note,Dominant\ntrue,a b,null\nnan,,café",
    ],
)
def test_pairs_read_alike(saved, content):
    assert read_pairs(saved(content)) == [("null", "true"), ("café", "nan")]


def test_a_pair_that_looks_like_a_header_is_kept_below_another(saved):
    assert read_pairs(saved("cat,dog\nfirst,second")) == [("cat", "dog"), ("first", "second")]


def test_a_blank_row_does_not_make_titles_of_the_pairs_above_it(saved):
    assert read_pairs(saved("cat,dog\nhen,cup\n\nfirst,second\nsky,pen")) == [
        ("cat", "dog"),
        ("hen", "cup"),
        ("first", "second"),
        ("sky", "pen"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "cat,dog,hen\ncup,pen",
        "word1,word2,word3\ncat,dog,hen\ncup,pen,",
        "Word 3;Word 1;Word 2\nhen;cat;dog\n;cup;pen",
        "dominant,subordinate,word3\ncat,dog,hen\ncup,pen",
        "first,second,third\ncat,dog,hen\ncup,pen",
        '"","V1","V2","V3"\n"1","cat","dog","hen"\n"2","cup","pen",NA',
        ",0,1,2\n0,cat,dog,hen\n1,cup,pen,",
    ],
)
def test_rows_may_have_more_words_and_differ_in_length(saved, content):
    assert read_pair_table(saved(content)) == ([("cat", "dog", "hen"), ("cup", "pen")], {})


def test_further_columns_come_along_as_text(saved):
    table = read_pair_table(
        saved("item,word1,word2,condition,Rating \n#1,cat,dog,near,0.50\n#2,cup,pen,far,")
    )
    assert table.words == [("cat", "dog"), ("cup", "pen")]
    assert table.columns == {"item": ["#1", "#2"], "condition": ["near", "far"], "Rating": ["0.50", ""]}


def test_an_earlier_run_gives_all_its_meanings_and_none_of_its_measures(tmp_path):
    path = tmp_path / "pairs.parquet"
    row = {
        "sim": 1,
        "condition": "x",
        "pair": "k_l_m",
        "dominant": "k",
        "subordinate": "m",
        "train_dominant": 9,
    }
    row |= {"word1": "k", "word2": "l", "word3": "m"}
    pq.write_table(pa.Table.from_pylist([row]), path)
    assert read_pair_table(path) == ([("k", "l", "m")], {})
    other = row | {"condition": "y", "word1": "n", "word2": "o", "word3": None}
    pq.write_table(pa.Table.from_pylist([row, other]), path)
    assert read_pair_table(path) == ([("k", "l", "m"), ("n", "o")], {"condition": ["x", "y"]})
    pq.write_table(pa.Table.from_pylist([row, row | {"condition": "y"}]), path)
    with pytest.raises(UserError, match="several conditions"):
        read_pair_table(path)


def test_the_pairs_of_one_earlier_simulation_can_be_reused(tmp_path):
    path = tmp_path / "pairs.parquet"
    columns = {"pair": ["a_b", "c_d"], "dominant": ["a", "c"], "subordinate": ["b", "d"]}
    pq.write_table(pa.table({"sim": [2, 2], **columns}), path)
    assert read_pairs(path) == [("a", "b"), ("c", "d")]
    pq.write_table(pa.table({"sim": [1, 2], **columns}), path)
    with pytest.raises(UserError, match="several simulations"):
        read_pairs(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no pairs"),
        ("cat\ndog,hen", "row 1 has 'cat', not 2 to 8 words"),
        ("cat fox\ndog,hen", "row 1 has 'cat fox', not 2 to 8 words"),
        ("cat,dog\nk,l,m,n,o,p,q,r,s", "row 2 has .* not 2 to 8 words"),
        ("cat,dog,12\nhen,fox,3", "row 1 .* a number may be a label"),
        ("My own list\ncat dog", "row 1 .* may be a title"),
        ("cat,dog\n\nfirst,second\nhen,fox", "row 1 has 'cat, dog', above what may be a header in row 3"),
        ("cat,dog\nword1,word2\nhen,fox", "row 1 has 'cat, dog', above what may be a header in row 2"),
        ("word1,word2,Word 2\ncat,dog,hen", "two columns named"),
        ("word1,word2,condition\ncat,dog,x\nCat,hen,y", "several conditions, and 'cat'"),
        ("cat,dog\nhen,ice/cream", "row 2: 'ice/cream' is not one word"),
        ("cat,dog\n#REF!,hen", "row 2: '#REF!' is not one word"),
        ("cat,dog\n\nhen,Cat", "row 3: 'cat' is already in row 1"),
    ],
)
def test_a_bad_pair_is_named_by_row(saved, content, message):
    with pytest.raises(UserError, match=message):
        read_pairs(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        "word,per_million,dominance\nbank,12.5,0.8\nnull,3,0.55",
        "Word, rate and share\n\nDominance;Word;Per million\n0,8;Bank;12,5\n0,55;NULL;3",
        "word,per_million,dominance\nbank,12.5,80\nnull,3,55",
    ],
)
def test_homonyms_read_alike(saved, content):
    words, per_million, dominance, known = read_homonyms(saved(content))
    assert (words, known) == (["bank", "null"], {"bank", "null"})
    assert (per_million.tolist(), dominance.tolist()) == ([12.5, 3], [0.8, 0.55])


def test_edom_s_columns_give_the_share_of_the_top_two(saved):
    header = "word,isHomograph,dominance,p1,p2,p3,p4,p5,p6,wf\n"
    homonyms = read_homonyms(saved(header + "aaa,0,0.1,10,20,60,10,0,0,4.5\nbbb,1,0.1,50,50,0,0,0,0,2"))
    assert (homonyms.words, homonyms.known) == (["aaa"], {"aaa", "bbb"})
    assert (homonyms.per_million.tolist(), homonyms.dominance.tolist()) == ([4.5], [0.75])


def test_edom_s_own_file_has_544_homonyms(shared_data):
    homonyms = read_homonyms(shared_data / "edom" / "eDom_norms.csv")
    assert (len(homonyms.words), len(homonyms.known)) == (544, 553)
    assert np.median(homonyms.dominance) == pytest.approx(0.806, abs=0.001)


@pytest.mark.parametrize(("row", "message"), [("bank,5,0.3", "dominance is 0.3"), ("bank,0,0.7", "is 0")])
def test_an_impossible_homonym_is_named_by_row(saved, row, message):
    with pytest.raises(UserError, match=f"row 2: .*{message}"):
        read_homonyms(saved(f"word,per_million,dominance\n{row}"))


@pytest.mark.parametrize(
    "content",
    [
        "The\n\nnull\nword\ndon’t\n",
        "the, null, don't\nword",
        "the null word don't",
        "the|null|word|don't",
        "Stop words\nthe\nnull\nword\ndon't",
        "Exported\nword,note\nthe,x\nnull,y\nword,z\ndon't,",
        "# mine\nthe # an article, of sorts\nnull | no value\nword\ndon't",
        "My stop list\nthe\nnull\nword\ndon't",
        "My stop list\n\nnote;Word\nan article;the\n;null\n;word\n;don't",
        "the\n\"\nnull\nword\ndon't\n",
    ],
)
def test_word_lists_read_alike(saved, content):
    assert read_word_list(saved(content)) == {"the", "null", "word", "don't"}


def test_a_list_on_one_line_may_contain_the_word_word(saved):
    assert read_word_list(saved("the,word,of")) == {"the", "word", "of"}


@pytest.mark.parametrize("content", ["so-called\nand\nor", "and\nso-called\nor", "So-called\nand\nor"])
def test_a_compound_is_no_title(saved, content):
    assert read_word_list(saved(content)) == {"so_called", "and", "or"}


@pytest.mark.parametrize(
    "content", ["in spite\nand\nor", "New York\nParis\nRome", "Item,Values\nword,note\nthe,x"]
)
def test_a_line_that_may_or_may_not_hold_words_is_named(saved, content):
    with pytest.raises(UserError, match=r"may be a (title|header) or words"):
        read_word_list(saved(content))
