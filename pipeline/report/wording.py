"""Numbers and names as they stand in sentences and cells."""

from collections.abc import Iterable, Mapping
from math import isnan
from typing import Any

from pipeline.cli.terminal import cell
from pipeline.report.page import Figures
from pipeline.report.results import Results

MOST_NAMED = 6


def listed(names: Iterable[object], most: int = MOST_NAMED) -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    parts = list(map(str, names))
    if len(parts) > most:
        parts[most - 1 :] = [f"{len(parts) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def named(models: Iterable[str], most: int = MOST_NAMED) -> str:
    """Names in backticks, which a page sets as code, so that the model `its` does not read as a word."""
    return listed((f"`{model}`" for model in models), most)


def by_context(contexts: Mapping[str, str]) -> str:
    """What each model sees of an item, as in "5 words each side for `a` and `b`; 200 words ... for `c`"."""
    models: dict[str, list[str]] = {}
    for model, context in contexts.items():
        models.setdefault(context, []).append(model)
    return "; ".join(f"{context} for {named(own, 2 * MOST_NAMED)}" for context, own in models.items())


def with_interval(value: float, low: float, high: float) -> Figures:
    """As in "0.872 [0.861, 0.883]"."""
    return Figures(cell(value) + ("" if isnan(low) else f" [{low:.3f}, {high:.3f}]"))


def measured(row: Any, measure: str) -> Figures:
    """A measure in a row of the summary, with its interval."""
    return with_interval(*(getattr(row, measure + end) for end in ("", "_low", "_high")))


def observations(results: Results) -> str:
    """What counts as one observation in the whole run's tests of accuracy and recall."""
    if len(results.sims) > 1:
        pairs = results.scores.groupby("sim").pair.nunique()
        if (pairs < results.scores.pair.nunique()).any():
            return f"the {len(results.sims):,} simulations"
    return f"{results.unit}s"


def signed(value: float, digits: int = 3) -> Figures:
    """As in "+0.091"."""
    return Figures(cell(None) if isnan(value) else f"{value:+.{digits}f}")


def p_value(p: float) -> Figures:
    """As in "0.032" or "<0.001"."""
    return Figures("<0.001" if p < 0.001 else cell(p))


def series(values: Iterable[float]) -> str:
    """A value for each simulation or, if there are many, their range."""
    known = [value for value in values if not isnan(value)]
    if len(known) > MOST_NAMED:
        return f"{min(known):.2f} to {max(known):.2f}"
    return ", ".join(f"{value:.2f}" for value in known) or cell(None)


def setting(value: object) -> str:
    """A setting's value, spelt as in a settings file."""
    return "automatic" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
