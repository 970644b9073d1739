"""Layouts: the ways in which a file holds documents. docs/corpora.md describes each one."""

from udfs.corpus.layouts.raw import RawDocument
from udfs.corpus.layouts.reading import layout_of, read_documents

__all__ = ["RawDocument", "layout_of", "read_documents"]
