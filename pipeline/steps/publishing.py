"""The run's folder: the steps' tables, run.json and the report. Nothing in it points into the cache."""

import platform
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import luigi
import pyarrow as pa
import pyarrow.parquet as pq

from conf.errors import UserError
from pipeline.plan import Plan
from pipeline.steps.base import FACTS, ObjectParameter, Step
from pipeline.workspace import CORE_LIBRARIES, Workspace, key_of, sync, version_of
from udfs.datasets.download import present
from udfs.models.registry import describe, nested
from udfs.storage import MANIFEST, Artefact, read_json, rename_once, write_json

FORMAT = 1  # of a run's folder
REPORT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Run:
    """What a command publishes: steps of results, each with the sub-folder that its files go into."""

    task: str
    name: str
    results: Sequence[tuple[str, Step]]
    citations: Sequence[str] = field(default=())

    @property
    def plan(self) -> Plan:
        return self.results[0][1].plan

    @property
    def workspace(self) -> Workspace:
        return self.plan.workspace

    @property
    def downloads(self) -> list[str]:
        return [name for _, step in self.results for name in step.plan.downloads]

    @cached_property
    def folder(self) -> Path:
        keys = [(place, step.artefacts()[0].key) for place, step in self.results]
        key = key_of(FORMAT, REPORT_VERSION, self.task, keys, self.plan.settings.report.model_dump())
        return self.workspace.out / "runs" / f"{self.name}-{key[:12]}"


class WriteReport(Step):
    published: Run = ObjectParameter()

    def inputs(self) -> Sequence[Step]:
        return [step for _, step in self.published.results]

    def output(self) -> list[Any]:
        return [luigi.LocalTarget(str(self.published.folder))]

    def complete(self) -> bool:
        if not all(map(present, self.published.downloads)):
            return False
        try:
            return all(
                (self.published.folder / file).exists()
                for file in read_json(self.published.folder / "run.json")["files"]
            )
        except (FileNotFoundError, NotADirectoryError):
            return False
        except (ValueError, KeyError):
            raise UserError(
                f"{self.published.folder}/run.json is damaged. Delete it, and run again."
            ) from None

    def prepare(self) -> None:
        """The report needs no Spark."""

    def build(self) -> str:
        from pipeline.report import write_report

        target = self.published.folder
        staged = Artefact(target, self.plan.workspace.scratch).stage()
        about = self._about(self._copy_results(staged))
        write_report(staged, about)
        files = sorted(file.relative_to(staged).as_posix() for file in staged.rglob("*") if file.is_file())
        write_json(staged / "run.json", about | {"files": files})
        sync(staged)
        target.parent.mkdir(exist_ok=True)
        # A run whose files the user has deleted gets them back. Nothing that is there is overwritten.
        for file in (
            file for file in [*files, "run.json"] if target.exists() and not (target / file).exists()
        ):
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            (staged / file).rename(target / file)
        rename_once(staged, target)
        return ""

    def _copy_results(self, folder: Path) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        for place, step in self.published.results:
            source = step.artefacts()[0].path
            shutil.copytree(
                source, folder / place, ignore=shutil.ignore_patterns(MANIFEST, FACTS), dirs_exist_ok=True
            )
            told = read_json(source / FACTS) if (source / FACTS).exists() else {}
            facts |= {place: told} if place else told
            if (source / "predictions.parquet").exists() and not self.plan.settings.report.text:
                _copy_without_text(source / "predictions.parquet", folder / place / "predictions.parquet")
        return facts

    def _about(self, facts: Mapping[str, Any]) -> dict[str, Any]:
        plan = self.plan
        parts = [
            part
            for _, step in self.published.results
            for model in step.plan.models.values()
            for part in nested(model)
        ]
        libraries = {
            *CORE_LIBRARIES,
            "luigi",
            "pyspark",
            "gensim",
            *(name for part in parts for name in part.libraries),
        }
        citations = {
            "beekhuizen2019",
            *self.published.citations,
            *(key for part in parts for key in part.citations),
        }
        return {
            "format": FORMAT,
            "task": self.published.task,
            "settings": plan.settings.model_dump(mode="json")
            | {"models": {name: describe(model) for name, model in plan.models.items()}},
            **facts,
            "citations": sorted(citations),
            "versions": {"python": platform.python_version()}
            | {name: version_of(name) for name in sorted(libraries)},
            "seconds": plan.workspace.seconds,
        }


def _copy_without_text(source: Path, target: Path) -> None:
    file = pq.ParquetFile(source)
    place = file.schema_arrow.get_field_index("context")
    with pq.ParquetWriter(target, file.schema_arrow) as writer:
        for batch in file.iter_batches():
            writer.write_batch(batch.set_column(place, "context", pa.nulls(len(batch), pa.string())))
