"""The break/brake language of Jamieson, Avery, Johns & Jones (2018)."""

from pathlib import Path
from typing import Any

from pipeline.experiment import Experiment
from pipeline.report.page import About, Page
from pipeline.steps.language import LANGUAGE_MODELS, TabulateProbes


class ArtificialLanguage(Experiment):
    """The break/brake language, balanced and unbalanced."""

    name = "artificial"
    tables = ("similarities", "curve")
    default_models = LANGUAGE_MODELS

    def requires(self) -> dict[str, Any]:
        return {"": self.step(TabulateProbes)}

    @staticmethod
    def page(folder: Path, about: About) -> Page:
        from pipeline.report import language

        return language.page(folder, about)
