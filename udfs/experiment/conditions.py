"""Conditions: one for each combination of the levels that the settings list.

A *factor* is one of the six settings that may be a list, and a *level* is one of its values.
"""

from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple

from conf.errors import UserError
from conf.schema import Settings
from udfs.corpus.built_in import DOWNLOADS

FACTORS = ("meanings", "relatedness", "dominance", "subordinate_count", "part_of_speech", "fraction")
MAX_CONDITIONS = 100
SUBORDINATE_COUNT = 20  # where dominance is a number, and no count is given


@dataclass(frozen=True)
class Condition:
    """One level of each factor. docs/factors.md says what they mean.

    Args:
        subordinate_count: None leaves the words' counts as they are. A numeric dominance always has one.
        varied: the factors that have other levels in other conditions of the study.

    >>> condition = Condition(relatedness="related", dominance=0.8, varied=("relatedness", "dominance"))
    >>> condition.name, condition.thins
    ('relatedness=related, dominance=0.8', True)
    """

    meanings: int = 2
    relatedness: str = "any"
    dominance: str | float = "matched"
    subordinate_count: int | None = None
    part_of_speech: str = "any"
    fraction: float = 1.0
    varied: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.subordinate_count is None and not isinstance(self.dominance, str):
            object.__setattr__(self, "subordinate_count", SUBORDINATE_COUNT)

    @property
    def levels(self) -> dict[str, Any]:
        """The level of each factor that varies."""
        return {factor: getattr(self, factor) for factor in self.varied}

    @property
    def name(self) -> str:
        named = [f"{factor}={str(level).removesuffix('.0')}" for factor, level in self.levels.items()]
        return ", ".join(named) or "default"

    @property
    def thins(self) -> bool:
        """Whether its training text differs from the corpus's own training half."""
        return self.subordinate_count is not None or self.fraction < 1

    def dominant_count(self, meanings: int, dominant: int = 1, second: int = 1) -> int:
        """The training occurrences that a dominant word keeps, in a condition with a `subordinate_count`.

        Args:
            meanings: how many words its pseudo-word merges.
            dominant: its count in the whole training half.
            second: that of the rank-2 word. Unless dominance is a number, their ratio is kept.

        >>> Condition(dominance=0.9, subordinate_count=20).dominant_count(meanings=3)
        360
        >>> Condition(subordinate_count=20).dominant_count(meanings=2, dominant=300, second=100)
        60
        """
        assert self.subordinate_count is not None
        if isinstance(self.dominance, str):
            return round(self.subordinate_count * dominant / second)
        return round(self.subordinate_count * (meanings - 1) * self.dominance / (1 - self.dominance))


class Case(NamedTuple):
    """One condition of one simulation. It has its own sample of pairs, trials and models."""

    sim: int
    condition: Condition


def conditions_of(settings: Settings) -> list[Condition]:
    """Crosses the levels of the factors. The last of FACTORS changes fastest.

    Raises:
        UserError: if the levels make no sense together, or are too many.

    >>> from conf.loading import load_settings
    >>> settings = load_settings("", {"pairs": {"dominance": [0.5, 0.9]}})
    >>> [(condition.name, condition.subordinate_count) for condition in conditions_of(settings)]
    [('dominance=0.5', 20), ('dominance=0.9', 20)]
    """
    levels = {factor: _levels_of(settings, factor) for factor in FACTORS}
    count = prod(map(len, levels.values()))
    if count > MAX_CONDITIONS:
        raise UserError(
            f"The lists in the settings cross into {count:,} conditions, and the limit is {MAX_CONDITIONS}.\n"
            "Shorten the lists, or run several studies."
        )
    if settings.pairs.file:
        _check_given(settings, levels)
    named = [level for level in levels["dominance"] if isinstance(level, str)]
    if named and len(levels["dominance"]) > 1:
        raise UserError(
            f"A list of pairs.dominance takes only numbers: '{named[0]}' cannot share its words with other "
            "levels.\nRun it as a study of its own."
        )

    varied = tuple(factor for factor in FACTORS if len(levels[factor]) > 1)
    conditions = [
        Condition(**dict(zip(FACTORS, chosen, strict=True)), varied=varied)
        for chosen in product(*levels.values())
    ]
    if not named and not settings.pairs.file:
        for meanings in levels["meanings"]:
            check_dominance(conditions, meanings)
    return conditions


def check_dominance(conditions: list[Condition], meanings: int) -> None:
    """Raises a UserError unless thinning can give each numeric dominance to a word of this many meanings."""
    seen: dict[tuple[int, int], float] = {}
    for condition in conditions:
        dominance, rare = condition.dominance, condition.subordinate_count
        if isinstance(dominance, str) or rare is None:
            continue
        dominant = condition.dominant_count(meanings)
        if dominant < rare:
            raise UserError(
                f"With {meanings} meanings, a dominance of {dominance} would make the dominant meaning the "
                f"rarest.\nGive pairs.dominance of {1 / meanings:.3g} or more."
            )
        other = seen.setdefault((dominant, rare), dominance)
        if other != dominance:
            raise UserError(
                f"With a subordinate_count of {rare}, the dominances {other} and {dominance} both give the "
                f"dominant meaning {dominant} occurrences.\nDrop one, or raise pairs.subordinate_count."
            )


def datasets_needed(settings: Settings) -> list[str]:
    """The public data sets that the corpus and the sampling of pairs read.

    >>> from conf.loading import load_settings
    >>> flags = {"corpus": {"path": "chilit"}, "pairs": {"part_of_speech": "noun"}}
    >>> datasets_needed(load_settings("", flags))
    ['chilit', 'wordnet']
    """
    names = list(DOWNLOADS.get(settings.corpus.path, ()))
    if settings.pairs.file:
        return names
    if settings.pairs.homonyms == "edom":
        names.append("edom")
    if _levels_of(settings, "part_of_speech") != ["any"]:
        names.append("wordnet")
    return names


def _levels_of(settings: Settings, factor: str) -> list[Any]:
    value = getattr(settings.corpus if factor == "fraction" else settings.pairs, factor)
    return list(value) if isinstance(value, list) else [value]


def _check_given(settings: Settings, levels: dict[str, list[Any]]) -> None:
    """Refuses the levels that choose words, which the user has chosen already."""
    choosing = [
        f"pairs.{factor} = {getattr(settings.pairs, factor)!r}"
        for factor in ("meanings", "relatedness", "part_of_speech")
        if levels[factor] != [getattr(Condition(), factor)]
    ]
    if "even" in levels["dominance"]:
        choosing.append("pairs.dominance = 'even'")
    if choosing:
        raise UserError(
            f"--pairs names the words, so {' and '.join(choosing)} cannot choose them.\n"
            "Drop one or the other. A numeric dominance, subordinate_count and corpus.fraction do apply."
        )
