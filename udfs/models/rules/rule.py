"""What the rules share: an encoder, and the steps from problems to examples, items and scores."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from conf.errors import UserError
from conf.schema import Count
from udfs.arrays import Floats, Ints
from udfs.corpus.documents import Occurrences
from udfs.models.base import Artefacts, Encoder, Model, Need, Problem
from udfs.models.rules.features import Features

ITEMS_AT_ONCE = 2000

Scorer = Callable[[Floats], Floats]  # from cosines, items x examples, to scores, items x meanings


class Rule(Model):
    """A rule sees only cosines: among the examples when it is fitted, and then between items and examples."""

    supervised = True
    default_encoder = "cbow"

    encoder: Model
    context_window: Count | None = None

    def needs(self) -> dict[str, Need]:
        return self.encoder.encoder_needs()

    def files(self) -> list[Path]:
        return self.encoder.files()

    def check(self) -> None:
        if not self.encoder.can("as_encoder"):
            raise UserError(
                f"{type(self.encoder).__name__} cannot be an encoder. Name a space or a transformer."
            )
        self.encoder.check()

    def context(self) -> str:
        return f"{self.context_window} words each side" if self.context_window else "the whole document"

    def disambiguator(self, artefacts: Artefacts) -> "Classifier":
        return Classifier(self, self.encoder.as_encoder(artefacts, self.context_window))

    @abstractmethod
    def fit(self, examples: Features, labels: Ints) -> Scorer:
        """`labels` number the examples' meanings from 0, in order and with no gap."""


@dataclass(frozen=True)
class Classifier:
    """A rule with its encoder."""

    rule: Rule
    encoder: Encoder

    def score(self, occurrences: Occurrences, problems: Sequence[Problem]) -> list[Floats]:
        key = f"features of {self.rule.encoder!r} within {self.rule.context_window}"
        features = occurrences.remember(key, lambda: Features.of(self.encoder.encode(occurrences)))
        return [self._score(features, problem) for problem in problems]

    def _score(self, features: Features, problem: Problem) -> Floats:
        scores = np.full((len(problem.items), len(problem.meanings)), np.nan)
        groups = [meaning.examples[features.usable[meaning.examples]] for meaning in problem.meanings]
        known = np.flatnonzero([len(group) for group in groups])
        usable = np.flatnonzero(features.usable[problem.items])
        if len(known) and len(usable):
            examples = features.take(np.concatenate(groups))
            scorer = self.rule.fit(
                examples, np.repeat(np.arange(len(known)), [len(groups[m]) for m in known])
            )
            for start in range(0, len(usable), ITEMS_AT_ONCE):
                rows = usable[start : start + ITEMS_AT_ONCE]
                scores[np.ix_(rows, known)] = scorer(features.take(problem.items[rows]).cosines(examples))
        return scores
