"""How the scores of one condition change with the dominance of its pairs or words."""

import pandas as pd

from conf.wording import count
from pipeline.report.design import is_thinned
from pipeline.report.page import About, Block, Figures, Section, Table
from pipeline.report.random_controls import beside_rules, marked
from pipeline.report.ranking import rer_picture
from pipeline.report.results import ALPHA, Results, significant
from pipeline.report.wording import measured, p_value, signed

MOST_BAND_ROWS = 1000
_BY_BAND = {"accuracy": "accuracy", "subordinate_recall": "rare recall", "retention": "retention"}


def sections(results: Results, about: About) -> list[Section]:
    """The effect of dominance in training, and the paper's figure of it at test."""
    return [_in_training(results, about), _at_test(results, about)]


def _in_training(results: Results, about: About) -> Section:
    blocks: list[Block] = []
    if "bands" in results.run.tables and results.table("bands").band.nunique() > 1:
        blocks.append(band_table(results, about))
    models = beside_rules(results.ranked.index, about)
    slopes = ("balanced_accuracy_slope", "subordinate_recall_slope")
    if pd.notna(results.overall_test(slopes[0], models[0]).estimate):
        rows = [
            [marked(model, about), *_tested(results, slopes[0], model), *_tested(results, slopes[1], model)]
            for model in models
        ]
        p = _p_column(results)
        caption = (
            "Least-squares slopes on the training dominance. A slope of −0.5 is a loss of 0.05 for each 0.1 "
            f"of dominance. {_tests_caption(results)}"
        )
        blocks.append(Table(["model", "balanced accuracy slope", p, "rare recall slope", p], rows, caption))
    if blocks:
        text = (
            f"A {results.unit}'s training dominance is its dominant meaning's share of the training "
            "occurrences. That is the mix that a model learns from, so effects of dominance are tested on it."
        )
        blocks.insert(0, text)
    return Section("Dominance in training", blocks)


def band_table(results: Results, about: About) -> Table:
    """A row for each band and model, in each condition."""
    bands, several = results.table("bands"), len(results.conditions) > 1
    order = {model: place for place, model in enumerate(beside_rules(results.models, about))}
    places = bands.assign(group=bands.groupby(["condition", "band"], sort=False).ngroup())
    places = places.assign(place=bands.model.map(order)).sort_values(["group", "place"])
    rows = []
    for row in places[:MOST_BAND_ROWS].itertuples():
        cells = {"condition": row.condition} if several else {}
        cells |= {"training dominance": row.band, "pairs": row.pairs, "model": marked(row.model, about)}
        cells |= {"baseline": row.baseline} | {label: measured(row, name) for name, label in _BY_BAND.items()}
        rows.append(cells | {"merged": row.merged})
    caption = (
        "With 95% intervals over pairs. Accuracy and rare recall are over items, and accuracy tends to rise "
        "with the baseline. A band gets no retention if its ceiling is not reliably above its floor, which "
        "is common with few pairs."
    )
    if len(bands) > MOST_BAND_ROWS:
        caption += f" These are the first {MOST_BAND_ROWS:,} rows; bands.parquet has all."
    return Table.of(rows, caption, searchable=len(rows) > 24)


def _at_test(results: Results, about: About) -> Section:
    unit, words = results.unit, results.scores[results.scores.model == results.models[0]]
    text = (
        "The reduction in error rate (RER) is (accuracy − baseline) / (1 − baseline), where the baseline is "
        "the dominant meaning's share of the test items. It falls with dominance even at constant accuracy, "
        "so it is a poor sign of a model that loses rare meanings."
    )
    if unit == "pair" and is_thinned(about):
        text += " In this run the baseline is not the mix that the models learnt from, which was thinned."
    if minority := int((words.baseline < 0.5).sum()):
        text += (
            f" The dominant meaning is set before the test, and for {count(minority, unit)} it has under "
            "half of the test items."
        )
    if undefined := int(words.rer.isna().sum()):
        text += f" RER is undefined for {count(undefined, unit)} with no subordinate test item."
    rows = []
    for model in beside_rules(results.ranked.index, about):
        r, zero = (
            results.overall_test(f"rer_{name}", model).estimate for name in ("correlation", "zero_crossing")
        )
        line = [*_tested(results, "rer_slope", model), signed(r, 2), zero if 0 <= zero <= 1 else None]
        rows.append([marked(model, about), *_tested(results, "accuracy", model, "baseline"), *line])
    p = _p_column(results)
    table = Table(
        ["model", "accuracy − baseline", p, "RER slope", p, "r", "RER is 0 at"], rows, _tests_caption(results)
    )
    return Section("RER and the baseline", [text, *rer_picture("rer", results, results.models), table])


def _tested(results: Results, name: str, model: str, against: str | None = None) -> list[Figures]:
    """An estimate, and its p or else the number of simulations in which it is significant."""
    estimate, test = results.overall_test(name, model, against).estimate, results.test(name, model, against)
    if len(results.sims) > 1 and test.p.count():
        outcome = Figures(f"{significant(test, 1 if estimate > 0 else -1)} of {len(results.sims)}")
    else:
        outcome = p_value(test.p_holm.min())
    return [signed(estimate, 3 if against else 2), outcome]


def _p_column(results: Results) -> str:
    return "significant in" if len(results.sims) > 1 else "p"


def _tests_caption(results: Results) -> str:
    text = f"Two-tailed t-tests over {results.unit}s, which all weigh the same here, with Holm's correction."
    if len(results.sims) > 1:
        text += f" Estimates are over all simulations, beside the number with that sign and p < {ALPHA}."
    return f"{text} tests.parquet has every test, also of each model against each other."
