"""Scoring models on benchmarks other than disambiguation."""

from collections.abc import Sequence

import pyarrow.parquet as pq

from pipeline.steps.base import Step, count
from pipeline.steps.models import trained
from udfs.evaluation import benchmarks
from udfs.storage import Artefact


class ScoreVectors(Step):
    def inputs(self) -> Sequence[Step]:
        return trained(self)

    def artefacts(self) -> Sequence[Artefact]:
        plan, settings = self.plan, self.plan.settings.vectors
        files = [plan.digest(file) for file in benchmarks.source_files(settings)]
        parts = (
            plan.trained_key,
            benchmarks.chosen(settings),
            files,
            settings.model_dump(exclude={"similarity"}),
        )
        return [plan.workspace.artefact("vectors", 1, *parts, libraries=("gensim", "scikit-learn"))]

    def build(self) -> str:
        from jobs.score_vectors import score_vectors

        plan = self.plan
        scores = score_vectors(
            self.spark, plan.models, plan.trained_folders, plan.corpus.path, plan.settings
        ).toArrow()
        with self.artefacts()[0].writing() as folder:
            pq.write_table(scores, folder / "vector_scores.parquet")
            self.write_facts(folder)
        return count(len(scores), "score")
