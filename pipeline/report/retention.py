"""Retention in one condition: how much of its rare meaning a merged word keeps."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from pipeline.report.figures import scores as figures
from pipeline.report.page import About, Block, Picture, Section, Table
from pipeline.report.random_controls import beside_rules, contenders, marked
from pipeline.report.results import ALPHA, Results
from pipeline.report.wording import by_context, listed, measured, named, p_value, signed
from udfs.experiment.retention_scores import RELIABLE

IN_SHORT = (
    "A pseudo-homonym, or pair, is words merged into one, which then has a dominant meaning and a rare one. "
    "Retention is the share of the rare meaning that the merged word keeps. A weak model can keep all of "
    "very little, so its merged AUC stands beside it: how well that word picks out the rare meaning's "
    "contexts, where 0.5 is chance and 1 is perfect."
)
DEFINITION = (
    "A word's AUC is the chance that it fits a test context of the rare word better than a foil, which is a "
    "test context of another pair's rare word. The floor is the AUC of the dominant word, and the ceiling "
    "that of the rare word itself, both in a model of the original text. Merged is the AUC of the merged "
    "word, in a model of the rewritten text. Retention is (merged − floor) / (ceiling − floor): 1 if merging "
    "lost nothing, and 0 if the merged word knows no more of the rare meaning than the dominant word does. "
    "An estimate can fall outside that range."
)
CONTROLS = (
    "Two checks should give an AUC of 0.5: “other word” asks another pair's merged word, and “shuffled” "
    "shuffles which contexts are the rare word's. Each p is from a two-tailed t-test over pairs, with Holm's "
    "correction over the models."
)
CHECKS = {"other_word_auc": "other word", "shuffled_auc": "shuffled"}
CHECK_COLUMNS = ["merged − floor", "p", "other word", "p", "shuffled", "p"]


def measured_in(results: Results) -> pd.DataFrame:
    """The summary of each model that has AUCs, by retention. Those with no figure come last."""
    rows = results.ranked.dropna(subset="merged")
    return rows.sort_values(["retention", "merged"], ascending=False, kind="stable")


def finding(results: Results, about: About, where: str = "") -> list[str]:
    """Which model keeps most, how much, and how sure that is. `where` opens it, as in "At 4:1, "."""
    rows = measured_in(results)
    rows = rows.loc[contenders(rows.index, about)]
    if rows.empty:
        return [where + why_unmeasured(results)]
    known, unknown, sentences = rows[rows.retention.notna()], rows[rows.retention.isna()], []
    if len(known):
        best, *others = known.index
        top = known.loc[best]
        amount = (
            f"{top.retention:.0%} (95% interval {top.retention_low:.0%} to {top.retention_high:.0%}; "
            f"merged AUC {top.merged:.3f})"
        )
        if others:
            last = known.iloc[-1]
            sentences.append(
                f"{where}`{best}` keeps the most of the rare meaning, {amount}, and `{last.name}` the least, "
                f"{last.retention:.0%} (merged AUC {last.merged:.3f})."
            )
            sentences.append(_lead(results, best, others))
        else:
            sentences.append(f"{where}`{best}` keeps this much of the rare meaning: {amount}.")
        if top.retention_low <= 0:
            sentences.append("Its interval includes 0, so it may keep nothing.")
        if rows.merged.max() > top.merged:
            sentences.append(
                f"The highest merged AUC is that of `{rows.merged.idxmax()}`, {rows.merged.max():.3f}."
            )
    if unreliable := [f"`{name}` (merged AUC {auc:.3f})" for name, auc in unknown.merged.items()]:
        opening = "There" if sentences or not where else f"{where}there"
        sentences.append(
            f"{opening} is no figure for {listed(unreliable, 8)}: even unmerged, the rare word does not fit "
            "its own contexts reliably better than the dominant word does."
        )
    return sentences


def _lead(results: Results, best: str, others: Sequence[str]) -> str:
    tests = {other: results.overall_test("retention", best, other) for other in others}
    close = [other for other, test in tests.items() if not (test.p_holm < ALPHA and test.estimate > 0)]
    if close:
        return f"A paired test does not tell `{best}` from {named(close, 8)}, so its lead may be chance."
    rest = "every other model with a figure" if len(others) > 1 else named(others)
    return f"A paired test puts `{best}` ahead of {rest} (Holm's p < {ALPHA})."


def why_unmeasured(results: Results) -> str:
    """Why no model of the run has AUCs."""
    if "retention" not in results.run.tables:
        return "This run is from a version that did not measure retention."
    testable = results.scores.dropna(subset="subordinate_recall").groupby("sim").pair.nunique()
    if not (testable > 1).any():
        return "There is no retention: it needs two or more pairs with test items of their rare meaning."
    return "There is no retention: no model of this run learns a merged word that can be asked for its fit."


def cautions(results: Results, about: About) -> list[str]:
    """What sets the models apart in retention. It holds for all conditions."""
    models = results.overall.groupby("model", sort=False)[["merged", "supervised", "context"]].first()
    models = models.loc[contenders(models.index, about)]
    asked, notes = models.dropna(subset="merged"), []
    if len(labelled := asked.index[asked.supervised]):
        notes.append(
            f"Supervised in accuracy, but given no labels here: {named(labelled)}. For retention, prototypes "
            "and exemplars remember a word by its training contexts, with all of its meanings mixed."
        )
    windows = by_context(asked.context.to_dict())
    if asked.context.nunique() > 1:
        notes.append(f"The models see different contexts, which can move every AUC: {windows}.")
    else:
        notes.append(f"The context is {windows}.")
    if len(unasked := models.index.difference(asked.index, sort=False)):
        notes.append(f"Not measured, for want of a merged word of its own to ask: {named(unasked)}.")
    return notes


def checks(results: Results, model: str) -> list[Any]:
    """A model's cells under CHECK_COLUMNS."""
    gain = results.overall_test("merged_auc", model, "floor")
    cells: list[Any] = [signed(gain.estimate), p_value(gain.p_holm)]
    for name in CHECKS:
        test = results.overall_test(name, model, "chance")
        cells += [0.5 + test.estimate, p_value(test.p_holm)]
    return cells


def failed_checks(results: Results) -> list[str]:
    """Each check that is significantly away from chance, as in "`cbow` (other word, 0.560)"."""
    return [
        f"`{model}` ({label}, {0.5 + test.estimate:.3f})"
        for model in measured_in(results).index
        for name, label in CHECKS.items()
        if (test := results.overall_test(name, model, "chance")).p_holm < ALPHA
    ]


def section(results: Results, about: About, title: str = "Retention") -> Section:
    """Each model's retention in one condition, with its AUCs."""
    rows = measured_in(results)
    if rows.empty:
        return Section(title, [why_unmeasured(results)])
    rows = rows.loc[beside_rules(rows.index, about)]
    picture = Picture(
        "retention",
        "Left: retention with its 95% interval. Right: the three AUCs that it comes from; the dashed line "
        "is chance.",
        partial(figures.retention, rows),
    )
    table = Table(
        ["model", "retention", "floor", "merged", "ceiling", *CHECK_COLUMNS],
        [
            [
                marked(name, about),
                measured(row, "retention"),
                row.floor,
                row.merged,
                row.ceiling,
                *checks(results, name),
            ]
            for name, row in rows.iterrows()
        ],
        f"Intervals are 95% bootstrap intervals over pairs. Retention is given only if the ceiling is above "
        f"the floor with a one-tailed p < {RELIABLE}. {CONTROLS}",
    )
    blocks: list[Block] = [DEFINITION, picture, table]
    if failed := failed_checks(results):
        blocks.append(
            f"A check is away from 0.5, so read that model's retention with care: {listed(failed)}."
        )
    return Section(title, [*blocks, " ".join(cautions(results, about))])
