"""The table of pairs or words, with a context that each model got right and one that it got wrong."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.report.page import About, Example, Section, Table
from pipeline.report.results import Results

MOST_ROWS = 1000
MOST_CELLS = 5000  # rows x models, which bounds the page's size


def section(results: Results, about: About) -> Section:
    scores, unit, several = results.scores, results.unit, len(results.sims) > 1
    words = scores[scores.model == results.models[0]]
    most = max(1, min(MOST_ROWS, MOST_CELLS // len(results.models)))
    shown = words.sort_values(["sim", "n"], ascending=[True, False], kind="stable")[:most]
    keys = list(zip(shown.sim, shown.word, strict=True))
    accuracies = scores[scores.sim <= shown.sim.max()].pivot(
        index=["sim", "word"], columns="model", values="accuracy"
    )
    rows = [
        [word.word, *[word.sim] * several, word.n, word.baseline, *values]
        for word, values in zip(
            shown.itertuples(), accuracies.loc[keys, results.models].to_numpy().tolist(), strict=True
        )
    ]
    text = f"Each model's accuracy on each {unit}. "
    if len(shown) < len(words):
        which = "from the first simulations" if several else "those with the most items"
        text += f"The table has {len(shown):,} of {len(words):,} {unit}s, {which}; scores.parquet has all. "
    if about["settings"]["report"]["text"]:
        found = _examples(results, shown)
        examples = [found.get(key, {}) for key in keys]
        text += f"Choose a {unit} for contexts that each got right and wrong, of a rare meaning if possible."
    else:
        examples = []
        text += "Contexts are left out, because `report.text` is false."
    columns = [unit, *["simulation"] * several, "items", "baseline", *results.models]
    return Section(f"{unit.title()}s", [text, Table(columns, rows, searchable=True, examples=examples)])


def _examples(results: Results, shown: pd.DataFrame) -> dict[tuple[int, str], dict[str, dict[bool, Example]]]:
    """Reads the predictions a batch at a time, and only those of the simulations that are shown."""
    file, last = pq.ParquetFile(results.folder / "predictions.parquet"), shown.sim.max()
    sims = (file.metadata.row_group(group).column(0).statistics for group in range(file.num_row_groups))
    groups = [group for group, sim in enumerate(sims) if sim and (sim.min or 0) <= last]
    keys, words = ["sim", results.unit, "model", "correct", "gold"], pa.array(shown.word, pa.string())
    firsts = []
    for batch in file.iter_batches(row_groups=groups, columns=[*keys, "context", "predicted"]):
        items = batch.filter(pc.is_in(batch[results.unit], words)).to_pandas().fillna({"sim": 0})
        counts = items.groupby(keys, sort=False).size().to_numpy()
        firsts.append(items.drop_duplicates(keys).assign(n=counts))
    first = pd.concat(firsts).rename(columns={results.unit: "word"})
    first["n"] = first.groupby(["sim", "word", "gold"]).n.transform("sum")
    rarest = first.sort_values("n", kind="stable").drop_duplicates(["sim", "word", "model", "correct"])
    found: dict[tuple[int, str], dict[str, dict[bool, Example]]] = {}
    for item in rarest.itertuples():
        models = found.setdefault((item.sim, item.word), {model: {} for model in results.models})
        models[item.model][item.correct] = Example(item.context, item.gold, item.predicted)
    return found
