"""Layouts: the ways in which a file holds documents. docs/corpora.md describes each one."""

from udfs.corpus.layouts.choosing import layout_of
from udfs.corpus.layouts.raw import RawDocument, Tags
from udfs.corpus.layouts.reading import read_documents, read_first_part

__all__ = ["RawDocument", "Tags", "layout_of", "read_documents", "read_first_part"]
