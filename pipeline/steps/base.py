"""What all steps share: artefacts as Luigi targets, the Spark session, timing, and how a failure is told."""

import sys
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import luigi

from conf.errors import Failure, UserError
from pipeline import terminal
from pipeline.luigi_defaults import OwnTask
from pipeline.plan import Plan
from pipeline.workspace import Workspace
from udfs.corpus.store import Corpus
from udfs.datasets.download import download, location, present
from udfs.models.plugins import plugin_sources
from udfs.models.registry import nested
from udfs.storage import Artefact, write_json

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# What a step of results adds to run.json. Its other files are copied into the run's folder.
FACTS = "facts.json"


class ObjectParameter(luigi.Parameter):  # type: ignore[misc]
    """An object of this process, which cannot be typed as a flag."""

    def serialize(self, x: Any) -> str:
        return f"{id(x):x}"

    def _warn_on_wrong_param_type(self, param_name: str, param_value: Any) -> None:
        pass


class ArtefactTarget(luigi.Target):  # type: ignore[misc]
    def __init__(self, workspace: Workspace, artefact: Artefact) -> None:
        self.workspace, self.artefact = workspace, artefact

    def exists(self) -> bool:
        return self.workspace.has(self.artefact)


class Download(OwnTask):
    """Gets a public data set into the user's cache folder, or $HOMONYMLAB_DATA."""

    dataset = luigi.Parameter(description="a name from conf/datasets.toml")

    def complete(self) -> bool:
        return present(self.dataset)

    def run(self) -> None:
        start, parts = time.perf_counter(), [(0, 0)]
        with terminal.progress("Download", lambda: parts[-1]):
            download(self.dataset, lambda done, total: parts.append((done, total)))
        terminal.step_line("Download", time.perf_counter() - start, str(location(self.dataset)))

    def on_failure(self, error: BaseException) -> str:
        terminal.complain(message := Failure.of(error).message)
        return message


class Step(OwnTask):
    """Builds all of its missing artefacts in one call. Spark starts only if that call asks for it."""

    plan: Plan = ObjectParameter()

    def inputs(self) -> Sequence["Step"]:
        """Every step whose artefacts this one reads, since any of them can be pruned from the cache."""
        return []

    def artefacts(self) -> Sequence[Artefact]:
        raise NotImplementedError

    def build(self) -> str:
        """Builds what is missing, and says in a few words what that was."""
        raise NotImplementedError

    def lacks(self, artefact: Artefact) -> bool:
        return not self.plan.workspace.has(artefact)

    def requires(self) -> list[luigi.Task]:
        return [*(Download(name) for name in self.plan.downloads), *self.inputs()]

    def output(self) -> list[ArtefactTarget]:
        return [ArtefactTarget(self.plan.workspace, artefact) for artefact in self.artefacts()]

    def complete(self) -> bool:
        return all(map(present, self.plan.downloads)) and all(target.exists() for target in self.output())

    def run(self) -> None:
        workspace = self.plan.workspace
        if workspace.failed:
            raise UserError("An earlier step has failed.")
        if self.complete():  # found only now, after a download or thanks to another run
            return
        workspace.open()
        self.prepare()
        start = time.perf_counter()
        with terminal.progress(self.task_family, _spark_progress):
            detail = self.build()
        self.took(self.task_family, start, detail)

    def prepare(self) -> None:
        """Starts Spark, once a run, and checks that its executors can work for this run."""
        workspace, start = self.plan.workspace, time.perf_counter()
        if workspace.spark_is_ready:
            return
        with terminal.progress("StartSpark", lambda: (0, 0)):
            from jobs import cluster, session, units

            spark = session.start(workspace.log)
            units.use_partitions(spark, self.plan.settings.run.partitions)
            models = [part for model in self.plan.models.values() for part in nested(model)]
            sources = {source for model in models for source in plugin_sources(model)}
            beside_settings = [source for source in sources if source.parent == self.plan.settings.folder]
            cluster.ship(spark, beside_settings, workspace.scratch)
            cluster.check_executors(spark, workspace.scratch, self.read_by_executors())
        workspace.spark_is_ready = True
        self.took("StartSpark", start, str(spark.sparkContext.master))

    def read_by_executors(self) -> list[Path]:
        return [
            *self.plan.files[:1],
            *(file for model in self.plan.models.values() for file in model.files()),
        ]

    @property
    def spark(self) -> "SparkSession":
        from jobs import session

        return session.start(self.plan.workspace.log)

    def write_facts(self, folder: Path, notes: Sequence[str] = (), **more: Any) -> None:
        """Writes what a step of results adds to run.json: the corpus, each model's time, and `more`."""
        facts = Corpus(self.plan.corpus.path).facts
        corpus = {key: value for key, value in facts.items() if "block" not in key}
        corpus["notes"] = [*corpus["notes"], *notes]
        seconds = {name: self.model_seconds(name) for name in self.plan.models}
        about = {"corpus": {"fingerprint": self.plan.fingerprint, **corpus}, "model_seconds": seconds}
        write_json(folder / FACTS, about | more)

    def model_seconds(self, name: str) -> dict[str, float]:
        """Task time, in this run or an earlier one. What two models share counts for both."""
        orders = self.plan.orders_of(self.plan.models[name])
        return {"train": round(sum(order.target.seconds for order in orders), 2)}

    def took(self, name: str, start: float, detail: str) -> None:
        seconds, totals = time.perf_counter() - start, self.plan.workspace.seconds
        totals[name] = round(totals.get(name, 0) + seconds, 2)
        terminal.step_line(name, seconds, detail)

    def on_failure(self, error: BaseException) -> str:
        """Tells the first failure of a run in a line or two, and puts its traceback in the log."""
        workspace, trace = self.plan.workspace, "".join(traceback.format_exception(error))
        if not workspace.failed:
            workspace.failed = True
            with suppress(OSError), workspace.log.open("a") as log:
                log.write(trace)
            terminal.complain(self._told(error))
        return trace

    def _told(self, error: BaseException) -> str:
        failure = Failure.of(error)
        if failure.foreseen:
            return failure.message
        return (
            f"{self.task_family} failed with {failure.message}\nThe traceback is in {self.plan.workspace.log}"
        )


def _spark_progress() -> tuple[int, int]:
    return sys.modules["jobs.session"].progress() if "jobs.session" in sys.modules else (0, 0)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
