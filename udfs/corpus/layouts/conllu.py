"""CoNLL-U (universaldependencies.org/format.html). `# newdoc` starts a document, and so does a file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import numpy as np

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.arrays import Ints
from udfs.corpus.files import read_lines
from udfs.corpus.layouts.raw import RawDocument, joined
from udfs.corpus.tokenizer import spans_of

_COLUMNS = 10
_WORDS_IN_A_FORM = 100
_ID = re.compile(r"(\d+)(?:([-.])(\d+))?")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b", re.IGNORECASE)
_TEXT = re.compile(r"#\s*text\s*=(.*)", re.IGNORECASE)


@dataclass
class _Sentence:
    document: int
    written: str = ""  # the `# text` comment
    forms: list[str] = field(default_factory=list)  # as on the page: "zum", not "zu" and "dem"
    spaces: list[str] = field(default_factory=list)  # what follows each form
    form_of: dict[int, int] = field(default_factory=dict)  # a word's ID -> its place in `forms`
    heads: list[tuple[int, int]] = field(default_factory=list)  # the IDs of a word and its head

    def surface(self) -> tuple[str, list[int]]:
        """The text, and where each form starts. `# text` gives the spacing, if it spells the forms."""
        rebuilt = "".join(form + space for form, space in zip(self.forms, self.spaces, strict=True)).strip()
        same = "".join(self.written.split()) == "".join(rebuilt.split())
        text = self.written if same and all(form in self.written for form in self.forms) else rebuilt
        starts, end = [], 0
        for form in self.forms:
            starts.append(text.find(form, end))
            end = starts[-1] + len(form)
        return text, starts


def read(path: Path, settings: CorpusSettings) -> Iterator[RawDocument]:
    for _, sentences in groupby(_sentences(path, settings), key=attrgetter("document")):
        arcs: list[Ints] = []
        text = joined(_texts(sentences, arcs), path)
        yield RawDocument(text, np.concatenate(arcs))


def _texts(sentences: Iterator[_Sentence], arcs: list[Ints]) -> Iterator[str]:
    """Each sentence's text. Its arcs are added to `arcs`, counted from the start of the document."""
    offset = 0
    for sentence in sentences:
        text, starts = sentence.surface()
        arcs.append(offset + _arcs(sentence, text, starts))
        offset += len(text) + bool(text)
        yield text


def _arcs(sentence: _Sentence, text: str, starts: list[int]) -> Ints:
    """A word stands for the first token that it overlaps. Punctuation overlaps none, and has no arc."""
    spans = spans_of(text)
    token_starts = [*spans[:, 0].tolist(), len(text)]
    nearest = [token_starts[token] for token in np.searchsorted(spans[:, 1], starts, side="right").tolist()]
    tokens = {
        word: nearest[place]
        for word, place in sentence.form_of.items()
        if nearest[place] < starts[place] + len(sentence.forms[place])
    }
    heads: dict[int, int] = {}
    for word, head in sentence.heads:
        if word in tokens and head in tokens and tokens[word] != tokens[head]:
            heads.setdefault(tokens[word], tokens[head])
    return np.array(list(heads.items()), np.int64).reshape(-1, 2)


def _sentences(path: Path, settings: CorpusSettings) -> Iterator[_Sentence]:
    """A sentence ends where the IDs start again or a comment comes, so blank lines do not matter."""
    sentence, last = _Sentence(0), 0
    for number, line in enumerate(map(str.strip, read_lines(path, settings.encoding)), 1):
        if not line:
            continue
        if line.startswith("#"):
            if sentence.forms:
                yield sentence
                sentence, last = _Sentence(sentence.document), 0
            sentence.document += bool(_NEW_DOCUMENT.match(line))
            if written := _TEXT.match(line):
                sentence.written = written[1].strip()
            continue
        cells = line.split("\t")
        if len(cells) != _COLUMNS or not (parts := _ID.fullmatch(cells[0])):
            raise UserError(
                f"{path}, line {number}: CoNLL-U has an ID and nine more columns, with tabs between them. "
                "Mend the line, or give another --layout."
            )
        word, sign = int(parts[1]), parts[2]
        if sign == ".":  # an empty node stands for a word that was left out
            continue
        if word <= last:
            yield sentence
            sentence, last = _Sentence(sentence.document), 0
        if word not in sentence.form_of:
            covered = range(word, min(int(parts[3] or word), word + _WORDS_IN_A_FORM) + 1)
            sentence.form_of.update(dict.fromkeys(covered, len(sentence.forms)))
            sentence.forms.append(cells[1].strip())
            sentence.spaces.append("" if "spaceafter=no" in cells[9].lower() else " ")
        if not sign:
            last = word
            if cells[6].isdecimal():
                sentence.heads.append((word, int(cells[6])))
    if sentence.forms:
        yield sentence
