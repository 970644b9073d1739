"""The same text gives the same tables, however it was saved."""

import bz2
import csv
import gzip
import io
import json
import lzma
import textwrap
import unicodedata

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests import corpora
from tests.end_to_end.running import tables

TEXTS = corpora.documents()
LINES = "\n".join(TEXTS) + "\n"
CUTS = [0, 1, 7, 299, 301, 600]


def as_csv():
    csv.writer(text := io.StringIO()).writerows([("id", "text"), *enumerate(TEXTS)])
    return text.getvalue()


def as_parquet():
    pq.write_table(pa.table({"text": TEXTS}), data := io.BytesIO())
    return data.getvalue()


def tasa(header, body):
    return "".join(f"{header.format(i=i)}\n{body(text)}\n\n" for i, text in enumerate(TEXTS))


def as_conllu():
    def sentence(words):
        rows = enumerate([*words.split(), "."], 1)
        return "".join(f"{n}\t{word}\t_\t_\t_\t_\t{n - 1}\tdep\t_\t_\n" for n, word in rows) + "\n"

    return "".join("# newdoc\n" + "".join(map(sentence, text.rstrip(".").split(". "))) for text in TEXTS)


typed = unicodedata.normalize("NFD", LINES.upper()).replace("'", "’").replace(" THE ", "\u00a0THE\u00a0")
FORMS = {
    "windows": ({"a.txt": LINES.replace("\n", "\r\n\r\n").encode("utf-16")}, {}),
    "old mac with a mark": ({"a.txt": LINES.replace("\n", "\r").encode("utf-8-sig")}, {}),
    "capitals, decomposed accents, curly apostrophes, no-break spaces": ({"a.txt": typed}, {}),
    "latin-1": ({"a.txt": LINES.encode("latin-1")}, {"encoding": "latin-1"}),
    "many files, some compressed": (
        {
            name: compress("\n".join(TEXTS[start:end]).encode())
            for name, compress, start, end in zip(
                ["_a.txt", "b [1].txt.gz", "c:d/é.bz2", "d e.xz", "e.txt"],
                [bytes, gzip.compress, bz2.compress, lzma.compress, bytes],
                CUTS,
                CUTS[1:],
                strict=False,
            )
        }
        | {".hidden": "not this"},
        {},
    ),
    "paragraphs": ({"a.txt": "\n\n".join(map(textwrap.fill, TEXTS))}, {"layout": "paragraphs"}),
    "files": ({f"{i:03}.txt": textwrap.fill(text) for i, text in enumerate(TEXTS)}, {"layout": "files"}),
    "tasa": (
        {
            "tasa": tasa(
                "[Smith{i}.02.03] [P#=2] [DRP=55.1] [Science=Yes]",
                lambda text: "[S] " + text.replace(". ", ".\n[S] "),
            )
        },
        {},
    ),
    "tasa with tags": ({"tasa": tasa('<ID="Smith{i}" P=2 DRP=55.1 Genre=Science>', textwrap.fill)}, {}),
    "tasa tokenized": ({"tasa": LINES.replace(".", " .")}, {}),
    "jsonl": ({"a.jsonl": "\n".join(json.dumps({"text": text}) for text in TEXTS)}, {}),
    "csv": ({"a.csv": as_csv()}, {}),
    "parquet": ({"a.parquet": as_parquet()}, {}),
    "conllu": ({"a.conllu": as_conllu()}, {}),
    "subtitles": (
        {f"{i:03}.srt": f"1\n00:00:01,000 --> 00:00:02,000\n<i>{text}</i>\n" for i, text in enumerate(TEXTS)},
        {},
    ),
    "tagged": (
        {"a.txt": LINES.replace(" ", "/NN ").replace("./NN", "/VB ./.").replace(".\n", "/VB ./.\n")},
        {},
    ),
    "tei": ({"a.xml": "".join(f"<TEI><teiHeader>A</teiHeader><p>{text}</p></TEI>\n" for text in TEXTS)}, {}),
    "a repeat at the end": ({"a.txt": LINES + TEXTS[3].upper() + "\n...\n"}, {}),
}
SETTINGS = "[models.beagle]\ndimensions = 32"  # BEAGLE reads sentence ends too


@pytest.mark.parametrize("form", FORMS)
def test_the_same_text_gives_the_same_tables(run, tmp_path, form):
    files, flags = FORMS[form]
    folder = tmp_path / "_my [1] corpus: é"
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    saved = run(settings=SETTINGS, models="beagle", corpus=folder, out=tmp_path / "_out [2]: é", **flags)
    assert tables(saved) == tables(run(settings=SETTINGS, models="beagle"))
