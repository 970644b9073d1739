"""The one reader of tables with a header. docs/input-tables.md says what it forgives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from conf.errors import UserError
from udfs.tables.rows import ROWS_TO_A_HEADER, HeaderTest, Row, read_rows

_SEPARATORS = re.compile(r"[\W_]+")


def key_of(name: str) -> str:
    """A column's name without its case, spaces and punctuation: 'Per million ' matches 'per_million'."""
    return _SEPARATORS.sub("", name.casefold())


def naming(columns: Sequence[str]) -> HeaderTest:
    """A test of whether a row names all of these columns."""
    wanted = set(map(key_of, columns))
    return lambda cells: wanted <= set(map(key_of, cells))


@dataclass(frozen=True)
class Table:
    """All of a table's columns, as text, under the names that the file gives them."""

    path: Path
    columns: dict[str, list[str]]
    rows: list[int]  # each row's number in the file, as a spreadsheet shows it

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return key_of(name) in map(key_of, self.columns)

    def __getitem__(self, name: str) -> list[str]:
        """The column of that name, however the header spells it, without spaces around its cells."""
        cells = {key_of(given): cells for given, cells in self.columns.items()}[key_of(name)]
        return [cell.replace("\u200b", "").strip() for cell in cells]

    def get(self, name: str) -> list[str]:
        """An optional column: empty cells if the table lacks it."""
        return self[name] if name in self else [""] * len(self)

    def mistake(self, index: int, message: str) -> UserError:
        """An error about the table's row at `index`, which it names by its number in the file."""
        return UserError(f"{self.path}, row {self.rows[index]}: {message}")


def read_table(
    path: Path | str, required: Sequence[str], optional: Sequence[str] = (), encoding: str = "utf-8"
) -> Table:
    """A CSV, TSV, Excel or Parquet table, whose header is the first row that names the required columns."""
    path = Path(path)
    header, body = open_table(path, required, encoding)
    for name in [*required, *optional]:
        if list(map(key_of, header)).count(key_of(name)) > 1:
            raise UserError(f"{path} has two columns named '{name}'. Rename or remove one.")
    rows = list(body)
    if not rows:
        raise UserError(f"{path} has a header but no rows below it.")
    columns: dict[str, list[str]] = {}
    for place, name in enumerate(header):
        cells = [row[place] for _, row in rows]
        if name.strip() and name not in columns:
            columns[name] = cells
        elif name.strip() or any(map(str.strip, cells)):
            columns[f"{name.strip() or 'column'}_{place + 1}"] = cells
    return Table(path, columns, [number for number, _ in rows])


def open_table(
    path: Path,
    required: Sequence[str],
    encoding: str,
    cure: str = "Name the columns in a row above the data.",
) -> tuple[list[str], Iterator[Row]]:
    """The header, and a stream of the rows below it, each as wide as the header."""
    is_header = naming(required)
    rows = read_rows(path, encoding, is_header)
    passed = []
    for _, cells in islice(rows, ROWS_TO_A_HEADER):
        if is_header(cells):
            return cells, below(cells, rows, path)
        passed.append(cells)
    if not passed:
        raise UserError(f"{path} is empty. It needs a header with {', '.join(required)}, and rows below it.")
    nearest = max(passed, key=lambda cells: sum(naming([name])(cells) for name in required))
    missing = " or ".join(f"'{name}'" for name in required if not naming([name])(nearest))
    raise UserError(f"{path} has no column {missing}, only {', '.join(nearest)[:200]!r}. {cure}")


def below(header: list[str], rows: Iterator[Row], path: Path) -> Iterator[Row]:
    """Rows at the header's width. Files joined end to end repeat their header, which is passed over."""
    width = len(header)
    for number, cells in rows:
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                raise UserError(
                    f"{path}, row {number} has {len(cells)} cells, but the header has {width}. "
                    "Put a cell that contains the delimiter in quotation marks."
                )
            cells = (cells + [""] * width)[:width]
        if cells != header:
            yield number, cells
