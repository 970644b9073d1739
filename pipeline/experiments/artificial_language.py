"""The break/brake language of Jamieson, Avery, Johns & Jones (2018)."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.experiment import Experiment
from pipeline.steps.language import LANGUAGE_MODELS, TabulateProbes

if TYPE_CHECKING:
    from pipeline.report.page import About, Page


class ArtificialLanguage(Experiment):
    """The break/brake language, balanced and unbalanced."""

    name = "artificial"
    tables = ("similarities", "curve")
    default_models = LANGUAGE_MODELS

    def requires(self) -> dict[str, Any]:
        return {"": self.step(TabulateProbes)}

    def citations(self) -> list[str]:
        return ["jamieson2018"]

    @staticmethod
    def page(folder: Path, about: "About") -> "Page":
        from pipeline.report import language

        return language.page(folder, about)
