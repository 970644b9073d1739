"""The `openstax` corpus: the running prose of OpenStax's textbooks, from their CNXML sources."""

import gzip
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, parse

MIN_PARAGRAPH_WORDS = 12
MIN_PASSAGE_WORDS = 220
SEED = 1

_PARAGRAPHS = {"para", "item"}
_BLOCKS = {"list", "note", "newline", "quote", "section", "example"}  # no word runs across their edges
_SKIPPED_TAGS = {
    "cite", "code", "equation", "exercise", "figure", "footnote", "glossary", "label", "math", "media",
    "table", "title",
}  # fmt: skip
_SKIPPED_CLASSES = {
    "appendix", "preface",
    # Lists of references and links
    "further-exploration", "further-reading", "further-research", "hot-links", "reference", "references",
    "section-workscited", "suggested-reading", "suggested-readings", "suggested-resources", "works-cited",
    # Exercises that are not marked up as such
    "critical-thinking", "ethics-activity", "group-activities", "manage-exercises", "prep-workplace",
    "working-net",
}  # fmt: skip


def files(collections: Sequence[str]) -> list[str]:
    """The patterns of the files that `read_modules` needs."""
    return [*map(_collection_file, collections), "modules/*/index.cnxml"]


def read_modules(repository: Path, collections: Sequence[str]) -> list[list[str]]:
    """The paragraphs of each module of these books, in order. A module that books share is read once."""
    names = dict.fromkeys(
        module.attrib["document"]
        for collection in collections
        for module in parse(repository / _collection_file(collection)).iterfind(".//{*}module")
    )
    documents = (parse(repository / "modules" / name / "index.cnxml").getroot() for name in names)
    return [
        [paragraph for content in document.iterfind("{*}content") for paragraph in _paragraphs(content)]
        for document in documents
        if not _skipped(document)
    ]


def write_corpus(modules: Iterable[Sequence[str]], path: Path) -> None:
    """Writes a passage a line. Whole modules are shuffled, so the two halves share topics but no section."""
    seen: set[str] = set()
    passages = []
    for module in modules:
        new = [paragraph for paragraph in dict.fromkeys(module) if paragraph not in seen]
        seen.update(new)
        passages.append(_passages(new))
    rng = random.Random(SEED)
    passages.sort(key=lambda _: rng.random())  # unlike shuffle(), random() is the same in every Python
    with gzip.GzipFile(path, "wb", compresslevel=6, mtime=0) as file:
        file.writelines(f"{passage}\n".encode() for module in passages for passage in module)


def _collection_file(collection: str) -> str:
    return f"collections/{collection}.collection.xml"


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _skipped(element: Element) -> bool:
    return _tag(element) in _SKIPPED_TAGS or not _SKIPPED_CLASSES.isdisjoint(element.get("class", "").split())


def _paragraphs(element: Element) -> Iterator[str]:
    for child in element:
        if _skipped(child):
            continue
        if _tag(child) in _PARAGRAPHS and len(words := _text(child).split()) >= MIN_PARAGRAPH_WORDS:
            yield " ".join(words)
        yield from _paragraphs(child)


def _text(element: Element) -> str:
    """An element's own words, without those of the paragraphs and items inside it."""
    parts = [element.text or ""]
    for child in element:
        inner = " " if _skipped(child) or _tag(child) in _PARAGRAPHS else _text(child)
        parts += [f" {inner} " if _tag(child) in _BLOCKS else inner, child.tail or ""]
    return "".join(parts)


def _passages(paragraphs: Sequence[str]) -> list[str]:
    """Runs of paragraphs that reach MIN_PASSAGE_WORDS. What is left over joins the last one."""
    runs: list[list[str]] = []
    run: list[str] = []
    for paragraph in paragraphs:
        run += paragraph.split()
        if len(run) >= MIN_PASSAGE_WORDS:
            runs.append(run)
            run = []
    if runs:
        runs[-1] += run
    return [" ".join(run) for run in runs]
