"""What a page is made of, and how it becomes one HTML file. All of its text is escaped."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from pipeline.cli.terminal import cell
from pipeline.report import templates
from pipeline.report.figures.canvas import save

if TYPE_CHECKING:
    from matplotlib.figure import Figure

About: TypeAlias = Mapping[str, Any]  # the content of run.json, as `load_run(folder).record` gives it
NEW_PARAGRAPH = "\n\n"  # parts a text, or the sentences of a finding


class Figures(str):
    """Numbers that are already set as text. They are aligned as numbers are, and sort by the first."""


class Verdict(str):
    """Text that stands out in a table."""


class Example(NamedTuple):
    """One test item: its context, the right meaning and the model's choice."""

    context: str
    gold: str
    predicted: str | None


Examples: TypeAlias = Mapping[str, Mapping[bool, Example]]  # by model, and by whether it was right


@dataclass(frozen=True)
class Table:
    """A block of a page: rows of cells under `columns`. It sorts in the browser."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    searchable: bool = False
    examples: Sequence[Examples] = ()  # for each row
    title: str = ""

    @classmethod
    def of(
        cls,
        records: Sequence[Mapping[str, Any]],
        caption: str = "",
        searchable: bool = False,
        title: str = "",
    ) -> "Table":
        columns = list(records[0]) if records else []
        return cls(columns, [list(row.values()) for row in records], caption, searchable, title=title)

    @property
    def numeric(self) -> list[bool]:
        return [
            all(isinstance(value, Figures) or not isinstance(value, str) for value in column)
            for column in zip(*self.rows, strict=True)
        ]


@dataclass(frozen=True)
class Picture:
    """A block of a page: a figure, which is drawn when the page is rendered."""

    name: str  # of its files in figures/
    caption: str
    draw: Callable[[], "Figure"]


@dataclass(frozen=True)
class Items:
    """A block of a page: a list with bullets."""

    lines: Sequence[str]


Block: TypeAlias = str | Table | Picture | Items  # a string is a paragraph, with `code` in backticks


def bullets(lines: Sequence[str]) -> list[Items]:
    """The blocks of a section that is a list. With no lines there are none, so the section is left out."""
    return [Items(lines)] if lines else []


@dataclass(frozen=True)
class Section:
    """A heading, and the blocks under it."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """A whole report: its title, the finding that opens it, and its sections."""

    title: str
    finding: Sequence[str]  # sentences
    sections: Sequence[Section]  # one without blocks is left out


def render(page: Page, task: str, folder: Path) -> None:
    """Writes report.html and figures/ into `folder`. `task` names the task that made the run."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(templates.__name__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": cell, "kind": lambda value: type(value).__name__}
    environment.filters["paragraphs"] = lambda text: filter(None, map(str.strip, text.split(NEW_PARAGRAPH)))
    sections = [section for section in page.sections if section.blocks]
    images = {
        block.name: b64encode(save(block.draw, folder / "figures", block.name)).decode()
        for section in sections
        for block in section.blocks
        if isinstance(block, Picture)
    }
    html = environment.get_template("report.html").render(
        page=page, sections=sections, images=images, task=task
    )
    (folder / "report.html").write_text(html, encoding="utf-8", errors="replace")
