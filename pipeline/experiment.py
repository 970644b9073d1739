"""The base of the tasks that users type: it publishes its steps' tables, with run.json and a report."""

import platform
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import luigi
from luigi.task import flatten

from conf.datasets import DATASETS
from pipeline.download import Download
from pipeline.step import Step, once
from udfs.models.registry import describe, nested
from udfs.storage import FACTS, MANIFEST, RECORD, RUN_FORMAT, read_json
from udfs.store.runs import RunFolder
from udfs.store.source_code import version_of

if TYPE_CHECKING:
    from pipeline.report.page import About, Page

LIBRARIES = ("homonymlab", "numpy", "scipy", "pyarrow", "luigi", "pyspark", "gensim")  # always recorded


class Experiment(Step):
    """A task whose output is a run's folder. A subclass defines `name`, `tables`, `requires()` and `page()`.

    `requires()` maps a sub-folder of the run ("" for the run itself) to the steps whose files go there.

    >>> from pipeline import RunStudy
    >>> study = RunStudy(sims=2, models=["cbow", "its"], settings={"pairs": {"count": 50}})
    >>> Path(study.output()["summary"].path).name
    'summary.parquet'
    """

    name: ClassVar[str]  # the start of its folder's name, in which "{sims}" stands for that parameter
    tables: ClassVar[Sequence[str]] = ()  # the Parquet files that it always writes
    repairs: Sequence[str] = ()  # what `make` found wrong with an earlier folder

    @staticmethod
    def page(folder: Path, about: "About") -> "Page":
        """The report of the tables in `folder`. `about` is the content of run.json."""
        raise NotImplementedError

    def citations(self) -> list[str]:
        """Keys of conf/citations.toml, beyond those of its models and its data sets."""
        return []

    def conclude(self, folder: Path, record: dict[str, Any]) -> None:
        """Adds what follows from all the steps' tables together, to `folder` or to run.json's `record`."""

    @property
    def folder(self) -> Path:
        """The run's folder."""
        return self._run().path

    def output(self) -> dict[str, luigi.LocalTarget]:
        """A target for each table, for "report", and for "run", which is run.json."""
        files = {name: f"{name}.parquet" for name in self.tables} | {"report": "report.html", "run": RECORD}
        return {name: luigi.LocalTarget(str(self.folder / file)) for name, file in files.items()}

    def has_work(self) -> bool:
        return not self._run().exists()

    def make(self) -> str:
        from pipeline.report.page import render

        record, self.repairs = self._record(), []
        with self._run().writing(record, self.repairs) as folder:
            for place, artefacts in self.input().items():
                facts = record.setdefault(place, {}) if place else record
                for source in (artefact.local() for artefact in flatten(artefacts)):
                    shutil.copytree(
                        source,
                        folder / place,
                        ignore=shutil.ignore_patterns(MANIFEST, FACTS),
                        dirs_exist_ok=True,
                    )
                    if (source / FACTS).exists():
                        facts.update(read_json(source / FACTS))
            if "corpus" in record:
                tokens = record["corpus"]["train_tokens"]
                record["training_notes"] = {
                    name: model.training_note(tokens) for name, model in self.chosen_models.items()
                }
            self.conclude(folder, record)
            render(self.page(folder, record), self.task_family, folder)
        return "the report"

    @once
    def _run(self) -> RunFolder:
        settings = self.task_family, list(self.input()), self.inputs.settings.report.model_dump()
        return self.inputs.store.run_folder(
            self.name.format(**self.param_kwargs), *self.key("run", settings, flatten(self.input()), (), ())
        )

    def _record(self) -> dict[str, Any]:
        steps = self.upstream()
        parts = [part for step in steps for model in step.chosen_models.values() for part in nested(model)]
        downloads = [
            task for step in steps for task in flatten(step.requires()) if isinstance(task, Download)
        ]
        citations = {"beekhuizen2019", *self.citations(), *(key for part in parts for key in part.citations)}
        citations |= {DATASETS[task.dataset].citation for task in downloads}
        libraries = sorted({*LIBRARIES, *(name for part in parts for name in part.libraries)})
        models = {name: describe(model) for name, model in self.chosen_models.items()}
        return {
            "format": RUN_FORMAT,
            "task": self.task_family,
            "settings": self.inputs.settings.model_dump(mode="json") | {"models": models},
            "pretrained": [name for name, model in self.chosen_models.items() if model.pretrained],
            "controls": self.controls,
            "citations": sorted(citations),
            "versions": {"python": platform.python_version()}
            | {name: version_of(name) for name in libraries},
            "seconds": self.build.seconds,
        }
