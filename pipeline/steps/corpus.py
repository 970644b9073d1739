"""From files to a tokenized corpus, pairs, and trials."""

import shutil
from collections.abc import Iterable, Sequence

from conf.errors import UserError
from pipeline.plan import Plan
from pipeline.steps.base import Step, count
from udfs.corpus.store import Corpus
from udfs.storage import Artefact


class TokenizeCorpus(Step):
    def artefacts(self) -> Sequence[Artefact]:
        return [self.plan.corpus]

    def build(self) -> str:
        from jobs.tokenize_corpus import tokenize_corpus

        plan, work = self.plan, self.plan.corpus.stage()
        with plan.corpus.writing() as folder:
            tokenize_corpus(
                self.spark, plan.files, plan.settings.corpus, plan.stop_words, not plan.sims, work, folder
            )
            if plan.read_fingerprint() != plan.fingerprint:
                raise UserError("The corpus changed while it was being read. Run the command again.")
        shutil.rmtree(work)
        facts = Corpus(plan.corpus.path).facts
        return ", ".join(count(facts[f"{noun}s"], noun) for noun in ("document", "token", "word"))


class SamplePairs(Step):
    priority = 2  # before any training, since it can show that the corpus is too small

    def inputs(self) -> Sequence[Step]:
        return [TokenizeCorpus(self.plan)]

    def artefacts(self) -> Sequence[Artefact]:
        return [self.plan.pairs(sim) for sim in self.plan.sims]

    def build(self) -> str:
        from jobs.sample_pairs import sample_pairs

        plan = self.plan
        targets = {sim: plan.pairs(sim) for sim in plan.sims if self.lacks(plan.pairs(sim))}
        sources = plan.given_pairs, plan.norms, plan.excluded
        sample_pairs(self.spark, plan.corpus.path, plan.settings.pairs, *sources, targets, plan.at_most)
        return count(len(targets), "simulation")


class RewriteCorpus(Step):
    priority = 1

    def inputs(self) -> Sequence[Step]:
        return [TokenizeCorpus(self.plan), SamplePairs(self.plan)]

    def artefacts(self) -> Sequence[Artefact]:
        return [self.plan.trials(sim) for sim in self.plan.sims]

    def build(self) -> str:
        from jobs.rewrite_corpus import rewrite_corpus

        plan = self.plan
        targets = {sim: plan.trials(sim) for sim in plan.sims if self.lacks(plan.trials(sim))}
        samples = {sim: plan.pairs(sim).path for sim in targets}
        rewrite_corpus(self.spark, plan.corpus.path, plan.settings.pairs, samples, targets)
        return _items(plan, targets)


class ReadSenses(Step):
    priority = 1

    def inputs(self) -> Sequence[Step]:
        return [TokenizeCorpus(self.plan)]

    def artefacts(self) -> Sequence[Artefact]:
        return [self.plan.trials(None)]

    def prepare(self) -> None:
        """Sense data sets are small, and the driver reads them."""

    def build(self) -> str:
        from udfs.experiment.senses import write_sense_trials

        plan = self.plan
        with plan.trials(None).writing() as folder:
            write_sense_trials(plan.sense_data, plan.corpus.path, plan.settings.senses, folder)
        return _items(plan, [None])


def _items(plan: Plan, sims: Iterable[int | None]) -> str:
    return count(sum(plan.trial_set(sim).facts["items"] for sim in sims), "test item")
