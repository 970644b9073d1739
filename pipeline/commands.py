"""The tasks that users type after `luigi --module pipeline`."""

from collections.abc import Sequence
from typing import Any

from conf.datasets import DATASETS
from conf.errors import UserError
from pipeline.command import Command
from pipeline.luigi_defaults import CountParameter, TextParameter, configure
from pipeline.plan import Plan
from pipeline.steps.artificial import TabulateProbes
from pipeline.steps.base import Step
from pipeline.steps.models import SaveModels
from pipeline.steps.publishing import Run
from pipeline.steps.scoring import Aggregate, ReadMergedVectors

configure()

MAX_SIMS = 10_000
RULES = ("prototype", "multi-prototype", "exemplar", "ridge")
LANGUAGE_MODELS = (
    "cbow",
    "cbow-context",
    "cbow-subsampled",
    "skipgram",
    "its",
    "lsa",
    "beagle",
    "beagle-context",
)
PAPER_MODELS = (
    *("cbow", "cbow-context", "cbow-with-word", "cbow-unmerged", "skipgram"),
    *("its", "its-stop-words", "its-short-window", "its-product", "lsa", "beagle"),
)


def _run(command: Command, name: str, *results: tuple[str, Step], citations: Sequence[str] = ()) -> Run:
    plans = [step.plan for _, step in results]
    cited = [DATASETS[dataset].citation for plan in plans for dataset in plan.downloads]
    pairs = command.settings.pairs
    profiled = any(plan.sims for plan in plans) and not pairs.file and not pairs.homonyms
    return Run(command.task_family, name, results, [*citations, *cited, *["armstrong2012"] * profiled])


class RunSimulation(Command):
    """One pseudo-homonym simulation."""

    sim = CountParameter(1, description="the simulation's number, which seeds it")

    def describe(self) -> Run:
        sim = self.whole_number("sim")
        return _run(self, f"sim-{sim}", ("", Aggregate(self.plan(self.chosen(), [sim]))))


class RunStudy(Command):
    """Simulations 1 to N, with pooled results."""

    sims = CountParameter(3, description="the number of simulations")
    sim = TextParameter("", description="not for this task")  # or Luigi would take --sim for --sims

    def study(self) -> Plan:
        if self.sim:
            raise UserError(
                f"{self.task_family} takes --sims N. For one simulation, use RunSimulation --sim N."
            )
        return self.plan(self.chosen(), range(1, self.whole_number("sims", MAX_SIMS) + 1), pooled=True)

    def describe(self) -> Run:
        return _run(self, f"study-{self.sims}", ("", Aggregate(self.study())))


class ArtificialLanguage(Command):
    """The break/brake language, balanced and unbalanced."""

    default_models = LANGUAGE_MODELS

    def describe(self) -> Run:
        return _run(self, "artificial", _language(self), citations=["jamieson2018"])


class Reproduce(RunStudy):
    """The whole paper: the artificial language, three simulations, and our figures beside the published."""

    default_models = PAPER_MODELS

    def describe(self) -> Run:
        study = self.study()
        results = ("", Aggregate(study)), ("", ReadMergedVectors(study)), _language(self)
        return _run(self, "reproduce", *results, citations=["jamieson2018"])


def _language(command: Command) -> tuple[str, Step]:
    return "", TabulateProbes(Plan(command.workspace, command.settings, command.chosen(LANGUAGE_MODELS)))


class TrainModels(Command):
    """Trains on the whole corpus, and saves each model under models/NAME in the run's folder."""

    def describe(self) -> Run:
        return _run(self, "models", ("", SaveModels(self.plan(self.chosen(deciding=False)))))


class EvaluateSenses(Command):
    """Disambiguation on real sense-annotated data, with vectors from --corpus."""

    dataset = TextParameter(
        "", description="coarsewsd20 (the default), senseval, semcor, comtrans, or a file"
    )
    default_models = RULES

    def flags(self) -> dict[str, dict[str, Any]]:
        return super().flags() | {"senses": {"dataset": self.dataset}}

    def describe(self) -> Run:
        from udfs.datasets import senses

        settings, models = self.settings.senses, self.chosen()
        has_cues = settings.dataset == "semcor"  # from WordNet
        for name in (name for name, model in models.items() if not (model.supervised or has_cues)):
            raise UserError(
                f"'{name}' decides from cue words, and this data set has only labelled examples.\n"
                f"Use a rule ({', '.join(RULES)}), with a space as its `encoder`."
            )
        plan = self.plan(models, datasets=senses.needed_datasets(settings), senses=True)
        results: list[tuple[str, Step]] = [("", Aggregate(plan))]
        if settings.simulations and len(models) >= 3:
            pseudo = self.plan(models, range(1, settings.simulations + 1), pooled=True, at_most=True)
            results.append(("pseudo-homonyms", Aggregate(pseudo)))
        return _run(self, "senses", *results, citations=senses.citations(settings))


class EvaluateVectors(Command):
    """Similarity, analogy, association and tagging scores of the spaces."""

    default_models = ("cbow",)

    def describe(self) -> Run:
        from pipeline.steps.vectors import ScoreVectors
        from udfs.evaluation import benchmarks

        settings = self.settings.vectors
        benchmarks.check(settings, self.settings.corpus.encoding)
        plan = self.plan(self.chosen(deciding=False), datasets=benchmarks.needed_datasets(settings))
        return _run(self, "vectors", ("", ScoreVectors(plan)), citations=benchmarks.citations(settings))
