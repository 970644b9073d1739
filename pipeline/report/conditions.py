"""The parts of a page that a study with several conditions has. No ranking here pools two conditions."""

from functools import partial

import pandas as pd

from conf.wording import count
from pipeline.report import design, dominance, factors, retention
from pipeline.report.figures import lines
from pipeline.report.page import NEW_PARAGRAPH, About, Block, Picture, Section, Table
from pipeline.report.random_controls import beside_rules, contenders, marked
from pipeline.report.ranking import MEASURES_DEFINED, accuracy, balanced
from pipeline.report.results import Results
from pipeline.report.wording import listed, measured

MOST_CONDITIONS = 100  # that get tables; a --pairs table can name more
MOST_ROWS = 2000  # in all of those tables
MOST_PANELS = 10
MOST_IN_FINDING = 2


def by_levels(results: Results, about: About) -> list[str]:
    """The factors, with the most levels first. Dominance wins a tie."""
    return sorted(about["factors"], key=lambda name: (-results.overall[name].nunique(), name != "dominance"))


def _panels(results: Results, about: About) -> tuple[dict[str, pd.DataFrame], str]:
    """The summary for each level of the second factor, and the levels at which further factors are held."""
    _, *others = by_levels(results, about)
    rows, held = results.overall, {factor: results.overall[factor].iloc[0] for factor in others[1:]}
    for factor, level in held.items():
        rows = rows[rows[factor] == level]
    if not others:
        return {"": rows}, ""
    groups = rows.groupby(others[0], sort=False)
    return {design.phrase({others[0]: level}): own for level, own in groups}, design.phrase(held)


def _name(results: Results, about: About) -> str:
    """One condition, in words."""
    return design.phrase({factor: results.overall[factor].iloc[0] for factor in about["factors"]})


def finding(results: Results, about: About) -> list[str]:
    """The opening sentences on retention in a study with conditions."""
    order = by_levels(results, about)
    pooling = "Each of these tests pools the levels of the other factors." if len(order) > 1 else ""
    if not results.overall.merged.count():
        effects = [factors.effect(results, about, factor, "balanced_accuracy") for factor in order]
        return [retention.why_unmeasured(results), NEW_PARAGRAPH, *effects, pooling]
    sentences = [retention.IN_SHORT, NEW_PARAGRAPH]
    sentences += [*(factors.effect(results, about, factor, "retention") for factor in order), pooling]
    # The conditions at the right-hand end of the lead figure's first panels.
    for rows in list(_panels(results, about)[0].values())[:MOST_IN_FINDING]:
        last = design.axis(order[0], rows[order[0]]).levels[-1]
        own = results.in_condition(rows.condition[rows[order[0]].map(str) == last].iloc[0])
        sentences += [NEW_PARAGRAPH, *retention.finding(own, about, f"With {_name(own, about)}: ")]
    return sentences


def retention_section(results: Results, about: About) -> Section:
    """The lead figure of a study with conditions, and what it means."""
    if not results.overall.merged.count():
        return Section("", [])
    blocks: list[Block] = [*_lead_picture(results, about), retention.DEFINITION]
    return Section("Retention", [*blocks, " ".join(retention.cautions(results, about))])


def _lead_picture(results: Results, about: About) -> list[Picture]:
    """Retention against the factor with the most levels, unless there is no figure to draw."""
    factor, (panels, held) = by_levels(results, about)[0], _panels(results, about)
    models = contenders(results.models, about)
    drawn = {
        name: lines.points(
            rows[rows.model.isin(models[: lines.MOST_LINES]) & rows.merged.notna()], factor, "retention"
        )
        for name, rows in list(panels.items())[:MOST_PANELS]
    }
    if not any(rows.estimate.count() for rows in drawn.values()):
        return []
    caption = (
        f"Retention against {design.factor_name(factor)}, with 95% bootstrap intervals over pairs. "
        "Each point is one condition, and is missing if its ceiling is not reliably above its floor. "
        "Levels are evenly spaced. The tables of the conditions have "
        "the merged AUCs, and any random controls."
    )
    if factor == "dominance":
        caption += " The ratio is that of the dominant meaning to all others."
    if held:
        caption += f" Only conditions with {held} are drawn."
    if len(models) > lines.MOST_LINES:
        caption += f" The first {lines.MOST_LINES} models are drawn."
    if len(panels) > MOST_PANELS:
        caption += f" The first {MOST_PANELS} of {len(panels):,} panels are drawn."
    axis = design.axis(factor, results.overall[factor])
    return [Picture("retention", caption, partial(lines.retention, drawn, axis, models[: lines.MOST_LINES]))]


def sections(results: Results, about: About) -> list[Section]:
    """The tables of the conditions, as many as a page can hold."""
    most = max(1, min(MOST_CONDITIONS, MOST_ROWS // len(results.models)))
    shown = [results.in_condition(name) for name in results.conditions[:most]]
    text = (
        f"{MEASURES_DEFINED} Accuracy and rare recall are over items. Intervals are 95% bootstrap intervals "
        "over pairs. Models are in the same order in every table."
    )
    if len(shown) < len(results.conditions):
        text += f" These are the first {len(shown)} conditions; summary.parquet has all."
    found = [factors.section(results, about, factor) for factor in by_levels(results, about)]
    found.append(Section("Each condition", [text, *(_table(own, about) for own in shown)]))
    found.append(_checks(shown, about))
    if not design.sets_dominance(about):
        text = "Training dominance is the dominant meaning's share of a pair's training occurrences."
        found.append(Section("Dominance in training", [text, dominance.band_table(results, about)]))
    return found


def _table(results: Results, about: About) -> Table:
    ranked, rows = results.ranked, []
    for model in beside_rules(results.models, about):
        row = ranked.loc[model]
        cells = {"model": marked(model, about)}
        if ranked.merged.count():
            cells |= {"retention": measured(row, "retention")}
            cells |= {name: row[name] for name in ("floor", "merged", "ceiling")}
        cells |= {"rare recall": measured(row, "subordinate_recall"), "balanced accuracy": balanced(row)}
        cells |= {"accuracy": accuracy(row)}
        rows.append(cells)
    caption = (
        f"{count(results.scores.pair.nunique(), 'pair')} and {count(int(ranked.n.iloc[0]), 'item')}, with a "
        f"baseline of {ranked.baseline.iloc[0]:.3f}. In the files, this condition is “{results.condition}”."
    )
    name = _name(results, about)
    return Table.of(rows, caption, title=name[0].upper() + name[1:])


def _checks(conditions: list[Results], about: About) -> Section:
    rows, failed = [], []
    for own in conditions:
        name, asked = _name(own, about), own.overall.dropna(subset="merged").model
        rows += [
            [name, marked(model, about), *retention.checks(own, model)]
            for model in beside_rules(asked, about)
        ]
        failed += [f"{check} with {name}" for check in retention.failed_checks(own)]
    if not rows:
        return Section("", [])
    total = len(rows) * len(retention.CHECKS)
    if failed:
        outcome = (
            f"Significantly away from 0.5: {len(failed):,} of {total:,} checks, namely {listed(failed)}. The "
            "correction does not run over conditions, so a few can fail by chance."
        )
    else:
        outcome = f"None of the {total:,} checks is significantly away from 0.5."
    table = Table(["condition", "model", *retention.CHECK_COLUMNS], rows, searchable=True)
    return Section("Checks on retention", [retention.CONTROLS, outcome, table])
