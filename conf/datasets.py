"""The table of public data sets, read from datasets.toml."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Source:
    """A GitHub repository at one commit."""

    repository: str
    commit: str
    folder: str = ""
    files: Sequence[str] = ()  # patterns, from `folder`
    into: str = ""  # the sub-folder of the data set that gets them
    collections: Sequence[str] = ()  # the books to read, if it is one of OpenStax's

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repository}"


@dataclass(frozen=True)
class Dataset:
    """A public data set: where it comes from, where it is kept, and under which licence."""

    title: str
    path: str  # a file or a folder, from the data folder
    licence: str
    citation: str  # a key of citations.toml
    sources: Sequence[Source] = ()
    nltk: str = ""  # its package, if it is one of NLTK's

    @property
    def origin(self) -> str:
        pinned = ", ".join(f"{source.url} at {source.commit}" for source in self.sources)
        return pinned or f"NLTK's package {self.nltk}"


DATASETS: dict[str, Dataset] = {
    name: Dataset(**table | {"sources": [Source(**source) for source in table.get("sources", [])]})
    for name, table in tomllib.loads((files("conf") / "datasets.toml").read_text(encoding="utf-8")).items()
}
