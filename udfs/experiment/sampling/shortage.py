"""What to tell the user when the corpus cannot supply as many pairs as were asked for."""

from conf.errors import UserError
from conf.schema import WORD_CLASSES
from udfs.experiment.sampling.pool import Pool
from udfs.experiment.sampling.study import MIN_TEST, Study

FEWEST_BY_DEFAULT = 50  # pairs that will do, if the user has not said how many


def will_do(study: Study, supply: int) -> bool:
    """Whether this many pairs are all that the user asked for, or enough where no count was given."""
    if supply == study.settings.count:
        return True
    # Even dominance rises from pair to pair, so a short sample would lack the most unbalanced ones.
    if "count" in study.settings.model_fields_set or study.conditions[0].dominance == "even":
        return False
    return supply >= FEWEST_BY_DEFAULT


def check_supply(pool: Pool, supply: int, draws: dict[str, int], part_of_speech: str) -> list[str]:
    """Notes on a supply of pairs that will do.

    Args:
        pool: the words that were drawn from.
        supply: the pairs that the worst supplied condition got.
        draws: the counts of the draws.
        part_of_speech: that condition's level.

    Raises:
        UserError: if the supply will not do. It says what the corpus has, and what to change.
    """
    study, settings = pool.study, pool.study.settings
    if supply == settings.count:
        return []
    can_supply = f"can supply {supply} of the {settings.count} pairs"
    dominance = study.conditions[0].dominance
    if study.fewer_will_do or will_do(study, supply):
        return [f"The corpus {can_supply}, so the simulation has {supply}."]

    if draws["draws"] and draws["skipped_rare"] == draws["draws"]:
        raise UserError(
            f"No homonym's subordinate meaning would occur {settings.min_subordinate} times in this corpus.\n"
            "Match commoner or more balanced homonyms, or lower `min_subordinate` under [pairs] in --config."
        )
    needs, cures = _demands(pool, part_of_speech)
    if dominance == "even":
        raise UserError(
            f"The corpus is too small for even dominance: it {can_supply}.{needs}\n"
            f"Use a larger corpus, {cures}or lower `min_subordinate` under [pairs] in --config."
        )
    if supply:
        cures += "lower `count` under [pairs] in --config, "
    raise UserError(
        f"The corpus is too small: it {can_supply}.{needs}\n"
        f"Use a larger corpus, {cures}or name pairs with --pairs."
    )


def _demands(pool: Pool, part_of_speech: str) -> tuple[str, str]:
    """Sentences on what the factors demand of the words, and ways to demand less."""
    study, needs, cures = pool.study, "", ""
    available, kind = pool.available, "sound words"
    if part_of_speech in WORD_CLASSES:
        available, kind = available[pool.classes == part_of_speech], f"sound {part_of_speech}s"
    smallest = min(study.parts)
    text = "the training half" if smallest == 1 else f"{smallest:g} of the training half"
    if study.thins:
        needs += (
            f" A rarer meaning needs {pool.rare_count:,} occurrences in {text} and {MIN_TEST} in the test "
            f"half, which {len(available):,} {kind} have."
        )
    elif part_of_speech in WORD_CLASSES:
        needs += f" It has {len(available):,} {kind}."
    if not isinstance(study.conditions[0].dominance, str):
        most = max(condition.dominant_count(condition.meanings) for condition in study.conditions)
        needs += f" A dominant one needs {most:,} in training, which {(available >= most).sum():,} have."
        cures += "lower the highest `dominance`, "
    if study.conditions[0].subordinate_count:
        cures += "lower `subordinate_count`, "
    if smallest < 1:
        cures += "raise the smallest `fraction`, "
    for factor, plain in (("meanings", 2), ("relatedness", "any"), ("part_of_speech", "any")):
        if any(getattr(condition, factor) != plain for condition in study.conditions):
            cures += f"ask less of `{factor}`, "
    return needs, cures
