"""Drawing words at random, so that conditions share as many of them as they can.

A *pairing* is a level of relatedness with a level of part of speech. Only these two factors change which
words go together. So a rank-2 word is drawn once, and each pairing then finds its own dominant word and
further meanings for it. If one pairing finds none, the rank-2 word is dropped from all of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conf.schema import WORD_CLASSES
from udfs.experiment.sampling.forms import same_family
from udfs.experiment.sampling.homonyms import LikeHomonyms
from udfs.experiment.sampling.pool import Pool
from udfs.experiment.sampling.rules import Candidates, EnoughToThin, Rule
from udfs.experiment.sampling.shortage import check_supply, will_do
from udfs.experiment.sampling.study import Choice, PseudoWord, Study, Target

# Percentiles of relatedness. "Related" pairs lie above the first floor that leaves enough of them.
RELATED_FLOORS = (99.9, 99.5, 99.0, 95.0)
UNRELATED_CEILING = 25.0
EVEN_REACH = 2.5  # how far from its own percentile an "even" pair may be
FUSSIEST_FIRST = ("related", "even", "unrelated", "any")


class Pairing(NamedTuple):
    """The levels that decide which words go together. Conditions with the same ones share their words."""

    relatedness: str
    part_of_speech: str


def draw_words(study: Study) -> Choice:
    """`settings.count` pseudo-words for each condition.

    Raises:
        UserError: if the corpus cannot supply enough of them.
    """
    pool = Pool(study)
    groups = _groups(study)
    has_related = any(condition.relatedness == "related" for condition in study.conditions)
    for floor in RELATED_FLOORS:
        draws = {"draws": 0, "skipped_rare": 0, "skipped_unmatched": 0}
        drawn: dict[Pairing, list[PseudoWord]] = {}
        for pairings in groups:
            drawn |= _Drawing(pool, pairings, floor).run(draws)
        fewest = min(drawn, key=lambda pairing: len(drawn[pairing]))
        supply = len(drawn[fewest])
        if not has_related or will_do(study, supply):
            break

    choice = Choice({}, draws, study.sound.notes + check_supply(pool, supply, draws, fewest.part_of_speech))
    if floor < RELATED_FLOORS[0]:
        choice.notes.append(
            f"The corpus has too few pairs above percentile {RELATED_FLOORS[0]:g} of relatedness, so "
            f"'related' means above {floor:g}. Fewer pairs would be more closely related."
        )
    for condition in study.conditions:
        pseudo_words = drawn[Pairing(condition.relatedness, condition.part_of_speech)][:supply]
        choice.pseudo_words[condition] = [
            PseudoWord(words[: condition.meanings], target) for words, target in pseudo_words
        ]
    for pairings in groups:
        levels = sorted({pairing.part_of_speech for pairing in pairings})
        if len(levels) > 1 and "same" not in levels:
            levels.remove("any")
            choice.notes.append(
                f"Conditions share their rank-2 words, so under 'any' each has the class '{levels[0]}' too."
            )
    if study.norms and not isinstance(study.conditions[0].dominance, str):
        choice.notes.append(
            "Thinning sets the counts, so the homonyms are kept out of the pairs, but not imitated."
        )
    return choice


def _groups(study: Study) -> list[list[Pairing]]:
    """The pairings, in groups that share their rank-2 words. Two word classes cannot."""
    pairings = sorted(
        {Pairing(condition.relatedness, condition.part_of_speech) for condition in study.conditions},
        key=lambda pairing: (
            FUSSIEST_FIRST.index(pairing.relatedness),
            pairing.part_of_speech == "any",
            pairing,
        ),
    )
    # Beside "same", a class needs its own words too, or the two levels would be one design.
    if len({pairing.part_of_speech for pairing in pairings} - {"any"}) <= 1:
        return [pairings]
    groups: dict[str, list[Pairing]] = {}
    for pairing in pairings:
        word_class = pairing.part_of_speech if pairing.part_of_speech in WORD_CLASSES else ""
        groups.setdefault(word_class, []).append(pairing)
    return list(groups.values())


class _Drawing:
    """The draws for one group of pairings. Within a pairing, no word is used twice."""

    def __init__(self, pool: Pool, pairings: Sequence[Pairing], related_floor: float) -> None:
        self.related_floor = related_floor
        self.pool, self.study, self.pairings = pool, pool.study, pairings
        self.meanings = max(condition.meanings for condition in self.study.conditions)
        self.rng = np.random.default_rng(self.study.sim)
        natural = isinstance(self.study.conditions[0].dominance, str)
        self.rule: Rule = LikeHomonyms(pool, self.rng) if natural else EnoughToThin(pool, self.rng)
        self.free = {pairing: np.ones(len(pool), bool) for pairing in pairings}
        self.unused = np.ones(len(pool), bool)  # free in every pairing

        self.may_be_second = np.ones(len(pool), bool)
        for level in {pairing.part_of_speech for pairing in pairings} - {"any"}:
            self.may_be_second &= np.isin(pool.classes, WORD_CLASSES if level == "same" else [level])
        # Shuffled, so that even relatedness does not rise together with even dominance.
        count = self.study.settings.count
        self.percentiles = 100 * (np.random.default_rng([self.study.sim, 2]).permutation(count) + 0.5) / count

    def run(self, draws: dict[str, int]) -> dict[Pairing, list[PseudoWord]]:
        """Draws until there are enough pseudo-words, or no more. Adds to the counts in `draws`."""
        drawn: dict[Pairing, list[PseudoWord]] = {pairing: [] for pairing in self.pairings}
        number = unmatched = 0
        while number < self.study.settings.count:
            proposal = self.rule.draw(number, self.unused & self.may_be_second)
            if proposal is None:
                break
            target, seconds = proposal
            found = self._match(number, target, seconds)
            if not found:
                unmatched += 1
                continue
            for pairing, words in found.items():
                self.free[pairing][words] = self.unused[words] = False
                drawn[pairing].append(PseudoWord(tuple(self.pool.words[word] for word in words), target))
            number += 1
        draws["draws"] += number + unmatched + self.rule.skipped_rare
        draws["skipped_rare"] += self.rule.skipped_rare
        draws["skipped_unmatched"] += unmatched
        return drawn

    def _match(self, number: int, target: Target, seconds: Candidates) -> dict[Pairing, list[int]]:
        """For each pairing, the words of one pseudo-word by rank. Nothing if any pairing has none."""
        second = self._pick(seconds.only(self.unused[seconds.words] & self.may_be_second[seconds.words]), [])
        if second is None:
            return {}
        found = {}
        for pairing in self.pairings:
            candidates = self.rule.dominants(target, second, self.unused)
            dominant = self._pick(self._suited(candidates, second, pairing, number), [second])
            if dominant is None:
                return {}
            words = [dominant, second]
            while len(words) < self.meanings:
                candidates = self.rule.further(target, words[-1])
                candidates = candidates.only(self.pool.outnumbered(candidates.words, dominant))
                further = self._pick(self._suited(candidates, dominant, pairing, number), words)
                if further is None:
                    return {}
                words.append(further)
            found[pairing] = words
        return found

    def _suited(self, candidates: Candidates, partner: int, pairing: Pairing, number: int) -> Candidates:
        """The free candidates that have the pairing's part of speech, and its relatedness to `partner`."""
        pool = self.pool
        candidates = candidates.only(self.free[pairing][candidates.words])
        if pairing.part_of_speech != "any":
            candidates = candidates.only(pool.classes[candidates.words] == pool.classes[partner])
        if pairing.relatedness == "any":
            return candidates
        if pairing.relatedness == "even":
            low, high = self.percentiles[number] - EVEN_REACH, self.percentiles[number] + EVEN_REACH
        elif pairing.relatedness == "related":
            low, high = self.related_floor, 100
        else:
            low, high = 0, UNRELATED_CEILING
        percentiles = self.study.relatedness.between(pool.ids[partner], pool.ids[candidates.words])
        return candidates.only((low <= percentiles) & (percentiles <= high))

    def _pick(self, candidates: Candidates, beside: list[int]) -> int | None:
        """A draw among the best candidates, but for forms of the words `beside` and their phrases."""
        spelt = self.pool.words
        while len(candidates.words):
            best = candidates.words[candidates.mismatch < candidates.mismatch.min() + 1]
            word = int(self.rng.choice(best))
            pairs = [(spelt[word], spelt[other]) for other in beside]
            if not any(same_family(*pair) or pair in self.pool.in_one_phrase for pair in pairs):
                return word
            candidates = candidates.only(candidates.words != word)
        return None
