"""The columns that say where a pair belongs: its simulation, its condition, and the user's own columns."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from udfs.experiment.conditions import Condition
from udfs.storage import read_parquet

GIVEN = "given_"  # goes before a column of the user's whose name we use ourselves


def label_pairs(sim: int, condition: Condition, sample: Path, given: Mapping[str, Sequence[str]]) -> pa.Table:
    """A row for each pair of a sample: `sim`, `condition`, each factor that varies, `pair`, and then `given`.

    Args:
        sim: the simulation's number.
        condition: what the settings say.
        sample: the folder that SamplePairs wrote for both.
        given: the further columns of a --pairs table, with their final names. A `given_condition` that
            varies is one more factor.
    """
    pairs = read_parquet(sample / "pairs.parquet", ["pair"])["pair"]
    names, levels = (
        [condition.name] * len(pairs),
        {name: pa.repeat(level, len(pairs)) for name, level in condition.levels.items()},
    )
    carried = {name: _typed(cells) for name, cells in given.items()}
    own = [cell or "none" for cell in given.get(f"{GIVEN}condition", ())]
    if len(set(own)) > 1:
        names = [f"{condition.name}, {cell}" if levels else cell for cell in own]
        levels[f"{GIVEN}condition"] = pa.array(own)
        del carried[f"{GIVEN}condition"]
    leading = {"sim": pa.repeat(sim, len(pairs)), "condition": pa.array(names, pa.string())}
    return pa.table(leading | levels | {"pair": pairs} | carried)


def _typed(cells: Sequence[str]) -> pa.Array:
    """Numbers as numbers. A column stays text if that would lose anything, as with the 0 of "007"."""
    text = pa.array([None if cell.strip() == "" else cell for cell in cells], pa.string())
    if not any(cell[:1] == "0" and cell[1:2].isdigit() for cell in cells):
        with suppress(pa.ArrowInvalid):
            return text.cast(pa.int64())
        with suppress(pa.ArrowInvalid):
            if all(len(cell) < 19 or "." in cell for cell in cells):
                return text.cast(pa.float64())
    return text
