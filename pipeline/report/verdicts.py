"""The tests that the paper's claims are held to, and claims.parquet. conf/paper.toml has the claims."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from conf.loading import COLUMNS
from pipeline.report import columns
from pipeline.report.columns import PAPER, About
from pipeline.report.language import BOTH, RIGHT, meets, read_curve, tally
from pipeline.report.results import Results, significant
from pipeline.report.wording import listed, series

Claim = Mapping[str, Any]  # an entry of conf/paper.toml

CLAIMS = pa.schema(
    {"claim": pa.string(), "settings": pa.string(), "holds": pa.bool_()}
    | dict.fromkeys(("experiment", "figures", "published", "criterion", "reason"), pa.string())
)


class Outcome(NamedTuple):
    """Our `figures`, and whether a claim `holds`. With no verdict that is None, and `reason` says why."""

    figures: str | None
    holds: bool | None
    reason: str | None = None


_TOO_FEW_PAIRS = Outcome(None, None, "these pairs allow no test")


def write_claims(folder: Path, about: About) -> None:
    """Writes claims.parquet into a run's folder: a row for each claim under each column's settings."""
    small, rows = columns.too_small(about), []
    for experiment, claims in PAPER["claims"].items():
        outcomes = {column: _outcomes(experiment, folder, about, column) for column in COLUMNS}
        for place, claim in enumerate(claims):
            for column in COLUMNS:
                outcome = outcomes[column][place]
                if small and outcome.holds is not None:
                    outcome = Outcome(outcome.figures, None, small)
                rows.append(claim | {"settings": column, "experiment": experiment} | outcome._asdict())
    pq.write_table(pa.Table.from_pylist(rows, CLAIMS), folder / "claims.parquet")


def _outcomes(experiment: str, run: Path, about: About, column: str) -> list[Outcome]:
    """The outcome of each claim about one experiment, in one column."""
    folder, own = columns.folder_of(run, about, column), columns.about_column(about, column)
    on_corpus = experiment == "pseudo-homonyms"
    models = own["settings"]["models"] if on_corpus else own.get("artificial_models", {})
    claims = PAPER["claims"][experiment]
    if not columns.claimed(experiment, models):  # then the column may have no tables
        return [_missing(claim["models"]) for claim in claims]
    tests: _OnCorpus | _InLanguage
    if on_corpus:
        tests = _OnCorpus(Results(folder))
    else:
        tests = _InLanguage(read_curve(folder), own["settings"]["artificial"]["ratio"])
    outcomes = []
    for claim in claims:
        if missing := [name for name in claim["models"] if name not in models]:
            outcomes.append(_missing(missing))
        else:
            test: Callable[[Claim], Outcome] = getattr(tests, claim["test"])
            outcomes.append(test(claim))
    return outcomes


def _missing(models: Sequence[str]) -> Outcome:
    return Outcome(None, None, f"the run has no {listed(models)}")


@dataclass(frozen=True)
class _OnCorpus:
    """The tests of claims about pseudo-homonyms. As in the paper, p is not corrected."""

    results: Results

    def above_baseline(self, claim: Claim) -> Outcome:
        return self._difference("accuracy", [*claim["models"], "baseline"], 1)

    def below_baseline(self, claim: Claim) -> Outcome:
        return self._difference("accuracy", [*claim["models"], "baseline"], -1)

    def more_accurate(self, claim: Claim) -> Outcome:
        return self._difference("accuracy", claim["models"], 1)

    def rer_falls_less(self, claim: Claim) -> Outcome:
        return self._difference("rer_slope", claim["models"], 1)

    def rer_falls(self, claim: Claim) -> Outcome:
        slopes = {model: self.results.test("rer_slope", model) for model in claim["models"]}
        every = pd.concat(slopes.values())
        if every.p.isna().any():
            return _TOO_FEW_PAIRS
        figures = "; ".join(f"{model} slope {series(rows.estimate)}" for model, rows in slopes.items())
        return Outcome(figures, significant(every, -1, "p") == len(every))

    def rer_reaches_zero(self, claim: Claim) -> Outcome:
        slope, zero = self._lines(*claim["models"])
        if zero.isna().any():
            return _TOO_FEW_PAIRS
        return Outcome(f"0 at {series(zero)}", bool((slope < 0).all() and zero.mean() <= claim["at"]))

    def rer_above_zero(self, claim: Claim) -> Outcome:
        slope, zero = self._lines(*claim["models"])
        height = slope * (claim["at"] - zero)
        if height.isna().any():
            return _TOO_FEW_PAIRS
        figures = f"RER at {claim['at']}: {series(height)}; 0 at {series(zero)}"
        return Outcome(figures, bool((height > 0).all()))

    def _difference(self, test: str, models: Sequence[str], sign: int) -> Outcome:
        """Whether the first model minus the second has this sign, significantly, in every simulation."""
        first, second = models
        rows = self.results.test(test, first, second)
        if rows.p.isna().any():
            return _TOO_FEW_PAIRS
        figures = f"difference {rows.estimate.mean():+.3f}; t = {series(rows.statistic)}"
        return Outcome(figures, significant(rows, sign, "p") == len(rows))

    def _lines(self, model: str) -> tuple[pd.Series, pd.Series]:
        """Each simulation's line of RER against dominance: its slope, and where it reaches 0."""
        slope = self.results.test("rer_slope", model).estimate
        return slope, self.results.test("rer_zero_crossing", model).estimate


@dataclass(frozen=True)
class _InLanguage:
    """The tests of claims about the artificial language. `ratio` is that of the unbalanced corpus."""

    curve: pd.DataFrame
    ratio: float

    def finds_verb(self, claim: Claim) -> Outcome:
        (model,) = claim["models"]
        return self._outcome(claim, RIGHT, meets(self._probes(model, 1, self.ratio), RIGHT))

    def meets_both(self, claim: Claim) -> Outcome:
        (model,) = claim["models"]
        return self._outcome(claim, BOTH, meets(self._probes(model, 1, self.ratio), BOTH))

    def only_first_meets_both(self, claim: Claim) -> Outcome:
        first, second = (meets(self._probes(model, 1, self.ratio), BOTH) for model in claim["models"])
        return self._outcome(claim, BOTH, first and not second)

    def fails_unbalanced(self, claim: Claim) -> Outcome:
        (model,) = claim["models"]
        balanced, unbalanced = (meets(self._probes(model, ratio), RIGHT) for ratio in (1, self.ratio))
        return self._outcome(claim, RIGHT, balanced and not unbalanced)

    def more_robust(self, claim: Claim) -> Outcome:
        rare = self.curve[~self.curve.dominant & (self.curve.ratio > 1)]
        if rare.empty:
            return Outcome(None, None, "no ratio is above 1")
        probes = {model: rare[rare.model == model] for model in claim["models"]}
        first, second = (int(rows[BOTH].sum()) for rows in probes.values())
        return Outcome(
            "; ".join(f"{model} {tally(rows, BOTH)}" for model, rows in probes.items()), first > second
        )

    def _probes(self, model: str, *ratios: float) -> pd.DataFrame:
        return self.curve[(self.curve.model == model) & self.curve.ratio.isin(ratios)]

    def _outcome(self, claim: Claim, criterion: str, holds: bool) -> Outcome:
        """A verdict, with the number of each model's probes that meet the criterion at both ratios."""
        if self.ratio == 1:
            return Outcome(None, None, "artificial.ratio is 1")
        figures = []
        for model in claim["models"]:
            counts = [f"{tally(self._probes(model, at), criterion)} at {at:g}:1" for at in (1, self.ratio)]
            figures.append(f"{model} {', '.join(counts)}")
        return Outcome("; ".join(figures), holds)
