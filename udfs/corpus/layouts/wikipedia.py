"""A MediaWiki dump, such as the demo corpus. A document is a paragraph of prose of 20 words or more."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.reading.text import open_bytes

_MIN_WORDS = 20
_ASIDE = re.compile(
    r"<!--.*?-->|<ref[^<>]*/>|<(ref|math|gallery|timeline|source|syntaxhighlight|pre|table)\b.*?</\1\s*>",
    re.DOTALL | re.IGNORECASE,
)
# Templates that are part of their sentence: a quantity with its unit, or words in a given style.
_QUANTITY = re.compile(r"\{\{convert\|([\d.,]+)\|(?:(?:to|and|-|–)\|[\d.,]+\|)?([^|{}]*)[^{}]*\}\}", re.I)
_STYLED = re.compile(r"\{\{(?:nowrap|lang\|[\w-]+)\|([^|{}=]*)\}\}", re.IGNORECASE)
_BRACE = re.compile(r"(\{\{|\}\}|^[ :]*\{\||^ *\|\}(?!\}))", re.MULTILINE)
_LINK = re.compile(r"\[\[(?!(?:File|Image|Category):)(?:[^][|]*\|)?([^][]*)\]\]", re.IGNORECASE)
_URL = re.compile(r"\[(?:https?:)?//[^\s\]]*([^]]*)\]|https?://\S+")
_REST = re.compile(r"\[\[.*\]\]|</?[A-Za-z][^<>]*>|''+")
_EMPTIED = re.compile(r" ?\([\s,;:]*\)|(?<=\()[\s,;:]+")


def read(path: Path, settings: CorpusSettings) -> Iterator[str]:
    """The paragraphs of the articles in the dump at `path`."""
    with open_bytes(path) as stream:
        try:
            for _, element in iterparse(stream):
                if element.tag.rpartition("}")[2] == "page":
                    if element.findtext("{*}ns") == "0":
                        yield from paragraphs_of(element.findtext("{*}revision/{*}text", ""))
                    element.clear()
        except ParseError as error:
            raise UserError(f"{path} is a damaged MediaWiki dump: {error}. Replace or remove it.") from None


def paragraphs_of(markup: str) -> Iterator[str]:
    """The prose in an article's `markup`, without notes, templates, tables, captions, headings and lists."""
    markup = _STYLED.sub(r"\1", _QUANTITY.sub(r"\1 \2", _ASIDE.sub("", markup)))
    for line in _outside_braces(markup).split("\n"):
        if line.count(" ") >= _MIN_WORDS - 1 and not line.lstrip().startswith(tuple("=*#;|!")):
            line = _REST.sub("", _URL.sub(r"\1", _LINK.sub(r"\1", line)))
            words = _EMPTIED.sub("", html.unescape(line)).lstrip(": ").split()
            if len(words) >= _MIN_WORDS and "]]" not in line:  # else the end of a caption
                yield " ".join(words)


def _outside_braces(markup: str) -> str:
    """What lies outside templates and tables, which nest."""
    pieces = _BRACE.split(markup)
    kept, depth = pieces[:1], 0
    for brace, after in zip(pieces[1::2], pieces[2::2], strict=True):
        depth = depth + 1 if "{" in brace else max(depth - 1, 0)
        if not depth:
            kept.append(after)
    return "".join(kept)
