"""Models of the whole corpus, saved so that they can be asked."""

from pathlib import Path
from typing import Any

from pipeline.experiment import Experiment
from pipeline.report.page import About, Page
from pipeline.step import DEFAULT_MODELS
from pipeline.steps.saving import SaveModels


class TrainModels(Experiment):
    """Trains on the whole corpus, and saves each model under models/NAME in the folder of the run."""

    name = "models"
    default_models = DEFAULT_MODELS
    with_controls = False

    def requires(self) -> dict[str, Any]:
        return {"": self.step(SaveModels)}

    @staticmethod
    def page(folder: Path, about: About) -> Page:
        from pipeline.report import vectors

        return vectors.trained_page(folder, about)
