import csv
import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conf.errors import UserError
from udfs.tables.numbers import numbers_in
from udfs.tables.reader import read_table


def read(folder, content, required=("word", "note")):
    (folder / "t.csv").write_bytes(content.encode())
    return read_table(folder / "t.csv", required)


@settings(derandomize=True, database=None, deadline=None)
@given(
    notes=st.lists(st.text('aé,;|"\n ', max_size=8).map(str.strip), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    titles=st.sampled_from([[], [[], ["Words, notes; and more"], ["", ""]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_cells_and_row_numbers_survive_any_way_of_saving(
    tmp_path_factory, notes, delimiter, encoding, titles, quoting
):
    file = io.StringIO()
    body = [row for note in notes for row in (["null", note], ["", ""])]
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([*titles, ["WORD ", "Note"], *body])
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(file.getvalue().encode(encoding))
    table = read_table(path, ["word", "note"])
    assert table.columns == {"WORD ": ["null"] * len(notes), "Note": notes}
    assert table.rows == [len(titles) + 2 + 2 * index for index in range(len(notes))]


def test_a_workbook_gives_cells_as_they_were_typed(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [[], [None, "Title"], [None, "Word", "Note"], [None, True, 3], [], [None, "nan", 0.25]]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", ["word"])
    assert (table.columns, table.rows) == ({"Word": ["true", "nan"], "Note": ["3", "0.25"]}, [4, 6])

    book.copy_worksheet(sheet)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(UserError, match="several sheets"):
        read_table(tmp_path / "t.xlsx", ["word"])


def test_parquet_gives_text(tmp_path):
    pq.write_table(pa.table({"word": ["null", "b"], "n": [1.0, None]}), tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet", ["word"])
    assert (table.columns, table.rows) == ({"word": ["null", "b"], "n": ["1", ""]}, [1, 2])


def test_quotation_marks_in_unquoted_tsv_swallow_no_rows(tmp_path):
    notes = ['"Go," he said.', '"It opens', "and goes on", 'and shuts."', '"Never shut']
    assert read(tmp_path, "word\tnote\n" + "".join(f"a\t{note}\n" for note in notes))["note"] == notes


def test_unnamed_and_repeated_columns_are_kept(tmp_path):
    table = read(tmp_path, ",word,note,x,x,\n0,a,b,c,d,\n,word,note,x,x,\n1,e")
    assert list(table.columns) == ["column_1", "word", "note", "x", "x_5"]
    assert (table["word"], table["note"], table.get("split")) == (["a", "e"], ["b", ""], ["", ""])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("word,note\n", "no rows"),
        ("Title\nword,remark\na,b", "no column 'note', only 'word, remark'"),
        ("word,note,Note\na,b,c", "two columns named 'note'"),
        ("word,note\na,b\nc,d,e", "row 3 has 3 cells"),
        ('word,note\na,b\nc,"d\ne,f', "row 3: a quotation mark"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "absent.csv"])
def test_an_unreadable_file_is_named(tmp_path, name):
    for junk in "t.xlsx", "t.parquet":
        (tmp_path / junk).write_text("junk")
    with pytest.raises(UserError, match=name):
        read_table(tmp_path / name, ["word"])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234", ".5", "2E-1", "80%"], [1.234, 0.5, 0.2, 0.8]),
        (["1,234", "0,725"], [1.234, 0.725]),
        (["1,234", "2.5", "1,000,000"], [1234, 2.5, 1e6]),
        (["1.234", "2,5", "1\u00a0234,5"], [1234, 2.5, 1234.5]),
    ],
)
def test_the_column_shows_its_decimal_sign(tmp_path, cells, expected):
    assert numbers_in(read(tmp_path, "\n".join(["n", *cells]), ["n"]), "n").tolist() == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["7", "1,234"], "may be 1234 or 1.234"),
        (["0.5", "0,6"], "one decimal sign"),
        *((["1", cell], "not a number") for cell in ["nan", "inf", "1e999", "-", "e5", "1 2"]),
    ],
)
def test_a_doubtful_number_is_refused_by_row(tmp_path, cells, message):
    with pytest.raises(UserError, match=f"row 3: .*{message}"):
        numbers_in(read(tmp_path, "\n".join(["n", *cells]), ["n"]), "n")
