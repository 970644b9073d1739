"""Real homonyms, and whether pseudo-homonyms rank the models as they do."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.experiment import Experiment
from pipeline.steps.aggregate import Aggregate
from pipeline.steps.senses import AggregateSenses, SenseStep

if TYPE_CHECKING:
    from pipeline.report.page import About, Page


class EvaluateSenses(Experiment, SenseStep):
    """Disambiguation on real sense-annotated data, with vectors from --corpus."""

    name = "senses"
    tables = ("predictions", "scores", "summary", "tests", "senses")

    def requires(self) -> dict[str, Any]:
        steps: dict[str, Any] = {"": self.step(AggregateSenses)}
        if (sims := self.inputs.settings.senses.simulations) and len(
            self.inputs.models(self.model_names)
        ) >= 3:
            steps["pseudo-homonyms"] = self.step(Aggregate, sims=sims, pooled=True, fewer_will_do=True)
        return steps

    def citations(self) -> list[str]:
        pairs = self.inputs.settings.pairs
        profiled = "pseudo-homonyms" in self.requires() and not pairs.file and not pairs.homonyms
        return ["armstrong2012"] if profiled else []

    @staticmethod
    def page(folder: Path, about: "About") -> "Page":
        from pipeline.report import senses

        return senses.page(folder, about)
