"""The base of the steps that use models of the whole corpus as they are, with no trials."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from pipeline.step import DEFAULT_MODELS, Step
from pipeline.steps.corpus import TokenizeCorpus
from pipeline.steps.models import FitOnWholeCorpus
from udfs.storage import FACTS, write_json


class WholeCorpusStep(Step):
    """A step that requires the whole corpus, and the models that were trained on it."""

    default_models: ClassVar[Sequence[str]] = DEFAULT_MODELS
    with_controls = False

    def requires(self) -> dict[str, Step]:
        return {"corpus": self.step(TokenizeCorpus, whole=True), "models": self.step(FitOnWholeCorpus)}

    def write_facts(self, folder: Path) -> None:
        """Writes what run.json is to say of the corpus and of each model's time."""
        steps = self.requires()
        seconds = {name: {"train": steps["models"].seconds(name)} for name in self.chosen_models}
        write_json(folder / FACTS, {"corpus": steps["corpus"].facts(), "model_seconds": seconds})
