"""Marks: bits of annotation or damage that no reader removes, and whose letters would become words."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

_BYTES_BEFORE, _BYTES_AFTER = 30, 70  # a sample, around the start of a mark
# What a byte from 0x80 to 0xBF, the later part of a UTF-8 character, looks like in Windows-1252.
_LATER_BYTE = r"[\x{80}-\x{BF}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"


class Mark(NamedTuple):
    """A kind of mark: a pattern in RE2's syntax, which Arrow uses, and what to tell the user to do."""

    pattern: str
    cure: str


MARKS = {
    "CHILDES tiers": Mark(
        r"(?:^|\s)(?:\*[A-Z][A-Z0-9]{1,6}|%(?:mor|gra|com|act|pho|sit|spa|exp|x[a-z]+)):\s",
        "Keep only what is said, as CLAN's FLO command does.",
    ),
    "COCA's marks or subword marks (@@)": Mark(
        r"@@\d|\w@@ |@ @ @ @ @(?: @)*|(?:^|\s)(?:##\d{4}|@!\w)",
        "Remove the marks, with their text numbers.",
    ),
    "markup tags": Mark(
        r"</?[A-Za-z][\w:.-]*(?: +[\w:-]+ ?=[^<>]*)? ?/?>",
        "Remove the tags or, if the whole file is markup, give --layout xml or --layout html.",
    ),
    "part-of-speech tags": Mark(
        r"[\s/_|(](?:NN[SP12]|NNPS|VB[DGNZ]|VV[DGNZ]|AT0|PUNCT|PROPN)\b|[/_|\t](?:NN|nn|DT|JJ|NOUN|VERB)\b",
        "Write each word as word/TAG with nothing more, or save the corpus as CoNLL-U.",
    ),
    "labels before the text": Mark(
        r"^[^\s\d]{0,30}\d\S{0,30}\t",
        "Remove them, or name the columns in a header and give --layout csv.",
    ),
    "JSON or escaped characters": Mark(
        r'\x1b\[|\\u[0-9a-fA-F]{4}|\\x[0-9a-f]{2}|[.!?]\\n|\\n\\n|[{,] ?"\w+": ?["\d\[]',
        "Decode the text or, if each line is a JSON object, give --layout jsonl.",
    ),
    "wiki or LaTeX markup": Mark(
        r"\[\[[^\[\]]+\]\]|\{\{\w|\\[a-z]{3,}\{",
        "Turn it into plain text first, with WikiExtractor or Pandoc.",
    ),
    "UTF-8 that was read in another encoding": Mark(
        rf"[ÂÃÐÑ]{_LATER_BYTE}|â€",
        "Save all of the files as UTF-8, and leave --encoding out.",
    ),
    "Project Gutenberg's licence": Mark(
        r"Project Gutenberg(?:-tm|™| Literary Archive| License)",
        "Remove it, or use the books' own files, from which it is removed for you.",
    ),
}
_FOUND = pa.schema({"kind": pa.string(), "count": pa.int64(), "file": pa.string(), "sample": pa.string()})


def find_marks(texts: pa.Array, files: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Counts each kind of mark in some documents.

    Args:
        texts: the documents.
        files: the name of each one's file.

    Returns:
        A row for each `kind` in MARKS that occurs: its `count`, and a `sample` with the `file` that has it.

    >>> find_marks(pa.array(["It <b>is</b> so."]), pa.array(["a.txt"])).to_pylist()
    [{'kind': 'markup tags', 'count': 2, 'file': 'a.txt', 'sample': 'It <b>is</b> so.'}]
    """
    marked = pc.match_substring_regex(texts, "|".join(mark.pattern for mark in MARKS.values()))
    texts, files = texts.filter(marked), files.filter(marked)
    rows = []
    for kind, mark in MARKS.items():
        counts = pc.count_substring_regex(texts, mark.pattern).to_numpy()
        if counts.any():
            worst = int(counts.argmax())
            at = pc.find_substring_regex(texts[worst], mark.pattern).as_py()  # in bytes
            around = texts[worst].as_py().encode()[max(at - _BYTES_BEFORE, 0) : at + _BYTES_AFTER]
            sample = " ".join(around.decode(errors="ignore").split())
            rows.append({"kind": kind, "count": counts.sum(), "file": files[worst].as_py(), "sample": sample})
    return pa.Table.from_pylist(rows, _FOUND)
