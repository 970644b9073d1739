import csv
import gzip
import io
import json
import random
import re
import textwrap
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.corpus.demo import demo_path
from udfs.corpus.layouts import layout_of, read_documents
from udfs.corpus.layouts.wikipedia import paragraphs_of
from udfs.reading import text as reading

WORDS = ["river", "Café", "didn't", "null", "1984", 'said:"no"', "one,", "two;", "end.", "हिन्दी"]


def documents(path, content=None, **options):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    settings = CorpusSettings(**options)
    return list(read_documents(path, layout_of(path, settings), settings))


def texts(path, content=None, **options):
    return [document.text for document in documents(path, content, **options)]


def wrapped(text):
    return textwrap.fill(text, 25)


def delimited(given, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("id", " Text"), *enumerate(map(wrapped, given))])
    return file.getvalue()


def parquet(given):
    file = io.BytesIO()
    pq.write_table(pa.table({"text": [*given, None]}), file)
    return file.getvalue()


def conllu(*rows):
    """Each row is a comment, or 'ID FORM HEAD MISC'."""
    template = "{}\t{}\t_\t_\t_\t_\t{}\t_\t_\t{}"
    return "".join((row if row[:1] in "#" else template.format(*row.split())) + "\n" for row in rows)


def parsed(text):
    return conllu("# newdoc", *(f"{n} {word} 0 _" for n, word in enumerate(text.split(), 1)), "")


def each(write):
    return lambda given: "".join(map(write, given))


WRITERS = {
    "lines": ("a.txt", "auto", each(lambda text: f"{text} \r\n\r\n")),
    "paragraphs": ("a.txt", "paragraphs", each(lambda text: f"{wrapped(text)}\n \n\n")),
    "tasa-brackets": (
        "a",
        "auto",
        each(lambda text: f"[A1.2] [P#=2] [DRP=5.1] [X=Yes]\n\n[S] {wrapped(text)}\n"),
    ),
    "tasa-no-genre": ("a", "auto", each(lambda text: f"[A1.2] [#=2] [DRP=5.1] [S] {text}\n")),
    "tasa-id": ("a", "auto", each(lambda text: f'<ID="A1" P=2 DRP=5.1 Genre="Art">\n{wrapped(text)}\n\n')),
    "tasa-lines": ("a", "tasa", each(lambda text: f"{text}\n")),
    "jsonl": ("a.jsonl", "auto", each(lambda text: json.dumps({"id": 1, "text": wrapped(text)}) + "\n")),
    "csv": ("a.CSV", "auto", lambda given: delimited(given, ",")),
    "semicolons": ("a.txt", "csv", lambda given: "A title\n\n" + delimited(given, ";")),
    "tsv": ("a.tsv.gz", "auto", lambda given: gzip.compress(delimited(given, "\t").encode("utf-16"))),
    "one-column": ("a.csv", "auto", lambda given: "\n".join(["text", *given])),
    "parquet": ("a.parquet", "auto", parquet),
    "conllu": ("a.conllu", "auto", each(parsed)),
    "conllu-unnamed": ("a.txt", "auto", each(parsed)),
    "jsonl-unnamed": ("wiki_00", "auto", each(lambda text: json.dumps({"id": 1, "text": text}) + "\n")),
    "wikiextractor": ("a", "auto", each('<doc id="1" url="u" title="T">\nT\n\n{}\n</doc>\n'.format)),
    "xml": ("a", "auto", each(lambda text: f"<doc n='1'><p>{wrapped(text)}</p></doc>\n")),
    "html": ("a.html", "paragraphs", each(lambda text: f"<p>{wrapped(text)}\n")),
}


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("seed", range(3))
def test_every_layout_gives_the_same_documents(tmp_path, form, seed):
    rng = random.Random(seed)
    given = [" ".join(rng.choices(WORDS, k=rng.randint(1, 30))) for _ in range(12)]
    name, layout, write = WRITERS[form]
    assert texts(tmp_path / name, write(given), layout=layout) == given


def test_a_file_can_be_one_document(tmp_path):
    assert texts(tmp_path / "a", "One\nline.\n\nTwo.", layout="files") == ["One line. Two."]
    assert texts(tmp_path / "a", " \n\n", layout="files") == []


@pytest.mark.parametrize(
    "content",
    [
        "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>It was</i>\n1984\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\nNOTE it",
        "1\n\n0:00:01,000 --> 0:00:02,000\n\nIt was 1984\n2\n0:00:03,000 --> 0:00:04,000\nNOTE it\n\n",
        "WEBVTT\nKind: captions\n\nSTYLE\n::cue {}\n\nintro\n00:01.000 --> 00:02.000 line:0\n"
        "<v Bo>It&#32;was\n1984\n\nNOTE a remark\nof two lines\n\n00:03.000 --> 00:04.000\nNOTE it\n",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nIt<00:01.500><c> was 1984</c>\n\n"
        "00:02.000 --> 00:03.000\nIt was 1984\nNOTE<00:02.500><c> it</c>\n",
    ],
    ids=["srt", "loose-srt", "vtt", "rolling-vtt"],
)
def test_subtitles_keep_only_what_is_said(tmp_path, content):
    assert texts(tmp_path / "film.srt", content) == ["It was 1984 NOTE it"]


def test_arcs_join_the_tokens_of_the_surface_text(tmp_path):
    content = conllu(
        *("# text = Go!", "1 Go 0 _", "2 ! 1 _", ""),
        *("1 « 4 SpaceAfter=No", "2 It 4 SpaceAfter=No", "3 's 4 _", "4 hot 0 _", "4.1 is _ _"),
        *("5-6 im _ _", "5 in 7 _", "6 dem 7 _", "7 Haus 4 _"),
    )
    [(text, arcs, _)] = documents(tmp_path / "a.conllu", content)
    assert text == "Go! «It's hot im Haus"
    at = text.index
    assert arcs.tolist() == [[at("It"), at("hot")], [at("im"), at("Haus")], [at("Haus"), at("hot")]]


def test_a_treebank_gives_its_own_text_comments(tmp_path, shared_data):
    content = zipfile.ZipFile(shared_data / "ud.zip").read("ud/en_ewt/en_ewt-ud-dev.conllu").decode()
    found = texts(tmp_path / "a.conllu", content)
    assert len(found) == content.count("# newdoc")
    assert " ".join(found) == " ".join(re.findall(r"(?m)^# text = (.*)", content))


def test_the_text_column_is_a_setting(tmp_path):
    assert texts(tmp_path / "a.jsonl", '{"Body": "cut \\ud83d"}\n\n', text_column="body") == ["cut ?"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2 is not a JSON object"),
        ("a.jsonl", '{"body": "a"}', "has: body.*corpus.text_column"),
        ("a.jsonl", '{"text": ["a"]}', "not a string"),
        ("a.csv", "id,body\n1,a", "no column 'text'.*corpus.text_column"),
        ("a.csv", "id,text\n1,one, two", "row 2 has 3 cells"),
        ("a.parquet", "words", "not a Parquet file"),
        ("a.conllu", "plain words", "line 1: CoNLL-U"),
        ("a.conllu", conllu("3-2 del _ _", "1 Herons 0 _"), "line 1: 3-2 is not a range"),
        ("a.conllu", conllu("1 de 0 _", "2 el 1 _", "3 mar 1 _", "5-6 del _ _"), "line 4: the range 5-6"),
        ("a.xml", "<text>\n<p>cut short", "not well-formed XML.*line 3.*--layout html"),
        ("a.xml", '<!DOCTYPE text SYSTEM "a.dtd"><text>ca&own;fe</text>', "not well-formed XML.*own"),
        ("wiki", '<doc id="1" url="u" title="T">\na\n</doc>\nb', "line 4 lies outside a page"),
        ("dump.xml", "<mediawiki><page>", "damaged MediaWiki dump"),
        ("a.srt", "plain words", "no subtitle times"),
    ],
)
def test_a_file_that_is_not_in_its_layout_is_named(tmp_path, name, content, message):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        texts(tmp_path / name, content)


@pytest.mark.parametrize(("layout", "content"), [("lines", "word " * 50), ("files", "word\n" * 50)])
def test_a_line_or_document_past_the_limit_is_refused(tmp_path, monkeypatch, layout, content):
    monkeypatch.setattr(reading, "MAX_CHARACTERS", 100)
    with pytest.raises(UserError, match="over 100 characters"):
        texts(tmp_path / "a", content, layout=layout)


def test_wiki_markup_leaves_prose():
    filler = "and so on " * 7
    markup = (
        "{{Box|a={{inner}}\n|b=2}}\n== Head ==\n{|\n| cell\n|}\n[[File:a.png|thumb|A [[cat]]]]\n"
        f"'''Cats''' ({{{{IPA|k}}}}) chase [[mouse|mice]]<ref>A book</ref> "
        f"{{{{convert|5|km}}}} {filler}\nToo short."
    )
    assert list(paragraphs_of(markup)) == [f"Cats chase mice 5 km {filler.strip()}"]


def test_the_demo_corpus_is_clean_prose():
    found = texts(demo_path())
    assert len(found) > 4500
    assert min(len(text.split()) for text in found) >= 20
    assert not re.search(r"\[\[|\]\]|\{\{|\}\}|<ref|&\w+;|'''|http:|thumb\|", "\n".join(found))
