"""The whole paper, with our figures beside the published ones."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.experiments.pseudo_homonyms import RunStudy
from pipeline.steps.language import LANGUAGE_MODELS, TabulateProbes

if TYPE_CHECKING:
    from pipeline.report.page import About, Page


class Reproduce(RunStudy):
    """The whole paper: the artificial language, three simulations, and our figures beside the published."""

    name = "reproduce"
    tables = (*RunStudy.tables, "similarities", "curve")
    default_models = (
        *("cbow", "cbow-context", "cbow-with-word", "cbow-unmerged", "skipgram"),
        *("its", "its-stop-words", "its-short-window", "its-product", "lsa", "beagle"),
    )

    def requires(self) -> dict[str, Any]:
        language = self.step(TabulateProbes, models=self.inputs.settings.run.models or LANGUAGE_MODELS)
        return {"": [super().requires()[""], language]}

    def citations(self) -> list[str]:
        return [*super().citations(), "jamieson2018"]

    @staticmethod
    def page(folder: Path, about: "About") -> "Page":
        from pipeline.report import claims

        return claims.page(folder, about)
