"""The tables of one experiment, on pseudo-homonyms or on real senses, as the report reads them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from udfs.storage import read_parquet

ALPHA = 0.05
APART = (
    "Two models are apart if their 95% intervals do not overlap, or if the paired test of balanced accuracy "
    f"confirms their order with Holm's p < {ALPHA}."
)


def read_frame(path: Path) -> pd.DataFrame:
    return read_parquet(path).to_pandas()


@dataclass(frozen=True)
class Results:
    """Columns say `word` here, also where the files say `pair`. A null `sim` is 0."""

    folder: Path
    unit: str = "pair"  # or "word"

    def _read(self, name: str) -> pd.DataFrame:
        table = read_parquet(self.folder / f"{name}.parquet")
        table = table.set_column(0, "sim", table["sim"].fill_null(0))
        return table.to_pandas().rename(columns=lambda column: column.replace("pair", "word"))

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self._read("scores")

    @cached_property
    def summary(self) -> pd.DataFrame:
        return self._read("summary")

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return self._read("pairs")

    @cached_property
    def tests(self) -> pd.DataFrame:
        return self._read("tests")

    @cached_property
    def sims(self) -> list[int]:
        return list(self.scores.sim.unique().tolist())

    @cached_property
    def models(self) -> list[str]:
        """In the order in which the user named them."""
        return list(self.summary.model.unique())

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """Each model's summary of the whole run, best first, under its name."""
        whole = self.summary[self.summary.sim == self.summary.sim.min()].set_index("model")
        return whole.sort_values(["balanced_accuracy", "accuracy"], ascending=False, kind="stable")

    def overlap(self, a: str, b: str) -> bool:
        """Whether two models' intervals of balanced accuracy overlap, or do not exist."""
        low, high = self.ranked.balanced_accuracy_low, self.ranked.balanced_accuracy_high
        return not (low[a] > high[b] or low[b] > high[a])

    def apart(self, a: str, b: str) -> bool:
        """See APART. Words differ far more than models do, so the intervals alone would miss much."""
        test, balanced = self.overall_test("balanced_accuracy", a, b), self.ranked.balanced_accuracy
        confirmed = test.p_holm < ALPHA and test.estimate * (balanced[a] - balanced[b]) > 0
        return bool(confirmed) or not self.overlap(a, b)

    def test(self, name: str, model: str, against: str | None = None) -> pd.DataFrame:
        """A test's row for each simulation, as `model` minus `against` whichever way it was run."""
        return self._test(name, model, against).reindex(self.sims)

    def overall_test(self, name: str, model: str, against: str | None = None) -> pd.Series:
        """The test over the simulations' estimates or, if there is one simulation, over its words."""
        return self._test(name, model, against).reindex(self.sims if len(self.sims) == 1 else [0]).iloc[0]

    def _test(self, name: str, model: str, against: str | None) -> pd.DataFrame:
        places = self._places.get((name, model, against or ""))
        turned = places is None
        rows = self._numbers.iloc[self._places.get((name, against, model), []) if turned else places]
        return rows.assign(estimate=-rows.estimate, statistic=-rows.statistic) if turned else rows

    @cached_property
    def _numbers(self) -> pd.DataFrame:
        return self.tests.set_index("sim")[["estimate", "statistic", "df", "p", "p_holm"]]

    @cached_property
    def _places(self) -> dict[tuple[str, str | None, str | None], list[int]]:
        return dict(self.tests.fillna({"against": ""}).groupby(["test", "model", "against"]).indices)


def significant(test: pd.DataFrame, sign: int, p: str = "p_holm") -> int:
    """In how many simulations an estimate has this sign, and a p under ALPHA."""
    return int(((sign * test.estimate > 0) & (test[p] < ALPHA)).sum())
