"""Numbers as people and spreadsheets write them."""

import math
import re

import numpy as np

from udfs.arrays import Floats
from udfs.tables.reader import Table


def _form(point: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}\s'’]\d{{3}})+|\d*"
    return re.compile(rf"(?=[+-]?[.,]?\d)([+-]?(?:{whole}))(?:[{point}](\d*))?([eE][+-]?\d+)?\s*(%?)")


_FORMS = (_form(".", ","), _form(",", "."))


def numbers_in(table: Table, name: str) -> Floats:
    """A column of numbers, with decimal points or decimal commas throughout. '80%' is 0.8.

    '1.234' has a decimal point unless the column shows otherwise. '1,234' alone is refused.
    """
    cells = table[name]
    with_points, with_commas = ([_number(cell, form) for cell in cells] for form in _FORMS)
    for index, (cell, *readings) in enumerate(zip(cells, with_points, with_commas, strict=True)):
        if readings == [None, None]:
            raise table.mistake(index, f"{name} is {cell!r}, which is not a number.")
    if None in with_points and None in with_commas:
        index = max(with_points.index(None), with_commas.index(None))
        raise table.mistake(index, f"{name} is {cells[index]!r}. Use one decimal sign in the whole column.")
    if None not in with_points and None not in with_commas:
        for index, cell in enumerate(cells):
            if "," in cell:
                either = f"{with_points[index]:g} or {with_commas[index]:g}"
                raise table.mistake(index, f"{name} is {cell!r}, which may be {either}. Write one of those.")
    return np.array(with_commas if None in with_points else with_points, float)


def _number(cell: str, form: re.Pattern[str]) -> float | None:
    if not (parts := form.fullmatch(cell.replace("−", "-"))):
        return None
    whole, fraction, exponent, percent = parts.groups("")
    value = float(f"{re.sub(r'[^0-9+-]', '', whole)}.{fraction}0{exponent}")
    return (value / 100 if percent else value) if math.isfinite(value) else None
