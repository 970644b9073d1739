"""Real homonyms, and whether pseudo-homonyms rank the models as they do."""

from pathlib import Path
from typing import Any

from pipeline.experiment import Experiment
from pipeline.report.page import About, Page
from pipeline.steps.aggregate import Aggregate
from pipeline.steps.senses import AggregateSenses, SenseStep


class EvaluateSenses(Experiment, SenseStep):
    """Disambiguation on real sense-annotated data, with vectors from --corpus."""

    name = "senses"
    tables = ("predictions", "scores", "summary", "tests", "senses")

    def requires(self) -> dict[str, Any]:
        steps: dict[str, Any] = {"": self.step(AggregateSenses)}
        sims = self.inputs.settings.senses.simulations  # to compare two rankings, which takes three models
        if sims and len(self.inputs.models(self.model_names)) >= 3:
            steps["pseudo-homonyms"] = self.step(Aggregate, sims=sims, pooled=True, fewer_will_do=True)
        return steps

    @staticmethod
    def page(folder: Path, about: About) -> Page:
        from pipeline.report import senses

        return senses.page(folder, about)
