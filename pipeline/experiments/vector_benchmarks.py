"""Word vectors on the tasks that they are usually judged by."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.experiment import Experiment
from pipeline.steps.vectors import ScoreVectors
from udfs.evaluation import benchmarks

if TYPE_CHECKING:
    from pipeline.report.page import About, Page


class EvaluateVectors(Experiment):
    """Similarity, analogy, association and tagging scores of the spaces."""

    name = "vectors"
    with_controls = False
    tables = ("vector_scores",)
    default_models = ScoreVectors.default_models

    def requires(self) -> dict[str, Any]:
        return {"": self.step(ScoreVectors)}

    def citations(self) -> list[str]:
        return benchmarks.citations(self.inputs.settings.vectors)

    @staticmethod
    def page(folder: Path, about: "About") -> "Page":
        from pipeline.report import vectors

        return vectors.page(folder, about)
