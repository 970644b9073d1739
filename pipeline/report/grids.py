"""The models that a list in the settings has made, compared along that setting."""

from functools import partial
from typing import Any

from pipeline.report.figures import scores as figures
from pipeline.report.methods import parts_of
from pipeline.report.page import About, Picture, Section, Table
from pipeline.report.random_controls import contenders
from pipeline.report.ranking import accuracy, balanced, seconds
from pipeline.report.results import APART, Results
from pipeline.report.wording import setting
from udfs.models.registry import grid_suffix

Grids = dict[tuple[str, str], dict[str, Any]]


def grids_in(about: About) -> Grids:
    """For each name and setting, the models that differ in that setting alone, with their values."""
    found: Grids = {}
    models = about["settings"]["models"]
    for name in contenders(models, about):
        for key, value in (item for part in parts_of(models[name]) for item in part.items()):
            if (suffix := grid_suffix(key, value)) + "-" in name + "-":
                found.setdefault((name.replace(suffix, "", 1), key), {})[name] = value
    by_setting = sorted(found, key=lambda series: series[1])
    return {series: found[series] for series in by_setting if len(found[series]) > 1}


def section(results: Results, about: About) -> Section:
    """The models of each grid, along the setting that makes it."""
    grids, ranked = grids_in(about), results.ranked
    if not grids:
        return Section("", [])
    rows = []
    for (name, key), models in grids.items():
        best = next(model for model in ranked.index if model in models)
        for model, value in models.items():
            row = ranked.loc[model]
            standing = "highest" if model == best else "lower" if results.apart(model, best) else "not apart"
            rows.append(
                [name, key, setting(value), balanced(row), standing, accuracy(row), seconds(about, model)]
            )
    panels = [
        (name, key, [setting(value) for value in models.values()], ranked.loc[list(models)])
        for (name, key), models in grids.items()
    ]
    return Section(
        "Grids of settings",
        [
            "These scores come from the test items. A value that is chosen by them will look better than "
            "it is, so confirm it on other text.",
            Picture("grids", "Balanced accuracy with its 95% interval.", partial(figures.grids, panels)),
            Table(
                ["model", "setting", "value", "balanced accuracy", "standing", "accuracy", "seconds"],
                rows,
                f"A value stands lower if it is apart from the highest. {APART}",
            ),
        ],
    )
