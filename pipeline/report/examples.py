"""The table of pairs or words, with a context that each model got right and one that it got wrong."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.report.page import About, Example, Section, Table
from pipeline.report.random_controls import beside_rules
from pipeline.report.results import Results

MOST_ROWS = 1000
MOST_CELLS = 5000  # rows x models, which bounds the page's size


def section(results: Results, about: About) -> Section:
    """A row for each pair or word, with each model's accuracy and examples."""
    scores, unit, models = results.scores, results.unit, beside_rules(results.models, about)
    words = scores[scores.model == models[0]]
    keys, headings = [unit], [unit]  # the columns that tell rows apart
    if len(results.sims) > 1:
        keys, headings = [*keys, "sim"], [*headings, "simulation"]
    if len(results.conditions) > 1:
        keys, headings = [*keys, "condition"], [*headings, "condition"]
    most = max(1, min(MOST_ROWS, MOST_CELLS // len(models)))
    shown = words.sort_values(["sim", "n"], ascending=[True, False], kind="stable")[:most]
    own = scores.merge(shown[keys]).pivot(index=keys, columns="model", values="accuracy")
    accuracies = own.loc[shown.set_index(keys).index, models].to_numpy().tolist()
    cells = shown[[*keys, "n", "baseline"]].astype(object).to_numpy().tolist()
    text = f"Each model's accuracy on each {unit}. "
    if len(shown) < len(words):
        which = "from the first simulations" if "sim" in keys else "those with the most items"
        text += f"The table has {len(shown):,} of {len(words):,} {unit}s, {which}; scores.parquet has all. "
    if about["settings"]["report"]["text"]:
        found = _examples(results, shown, keys, models)
        examples = [found.get(tuple(row[: len(keys)]), {}) for row in cells]
        text += f"Choose a {unit} for contexts that each got right and wrong, of a rare meaning if possible."
    else:
        examples = []
        text += "Contexts are left out, because `report.text` is false."
    rows = [first + rest for first, rest in zip(cells, accuracies, strict=True)]
    table = Table([*headings, "items", "baseline", *models], rows, searchable=True, examples=examples)
    return Section(f"{unit.title()}s", [text, table])


def _examples(
    results: Results, shown: pd.DataFrame, keys: list[str], models: list[str]
) -> dict[tuple[Any, ...], dict[str, dict[bool, Example]]]:
    """The predictions may not fit in memory, so it reads them in batches, and only of simulations shown."""
    file = pq.ParquetFile(results.folder / "predictions.parquet")
    groups = list(range(file.num_row_groups))
    if "sim" in keys:
        sims, last = (
            [file.metadata.row_group(group).column(0).statistics for group in groups],
            shown.sim.max(),
        )
        groups = [group for group, sim in zip(groups, sims, strict=True) if sim and sim.min <= last]
    kinds, words = [*keys, "model", "correct", "gold"], pa.array(shown[results.unit], pa.string())
    firsts = []
    for batch in file.iter_batches(row_groups=groups, columns=[*kinds, "context", "predicted"]):
        items = batch.filter(pc.is_in(batch[results.unit], words)).to_pandas()
        counts = items.groupby(kinds, sort=False).size().to_numpy()
        firsts.append(items.drop_duplicates(kinds).assign(n=counts))
    first = pd.concat(firsts, ignore_index=True)
    first["n"] = first.groupby([*keys, "gold"]).n.transform("sum")
    rarest = first.sort_values("n", kind="stable").drop_duplicates([*keys, "model", "correct"])
    found: dict[tuple[Any, ...], dict[str, dict[bool, Example]]] = {}
    for item in rarest.itertuples():
        by_model = found.setdefault(tuple(getattr(item, key) for key in keys), {name: {} for name in models})
        by_model[item.model][item.correct] = Example(item.context, item.gold, item.predicted)
    return found
