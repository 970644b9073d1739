import subprocess
import sys
from pathlib import Path

import pytest

from conf.errors import UserError
from conf.loading import load_settings
from udfs.experiment.conditions import conditions_of, datasets_needed


def settings(fraction=1, **pairs):
    return load_settings("", {"pairs": pairs, "corpus": {"fraction": fraction}})


def test_with_no_list_there_is_one_condition():
    (condition,) = conditions_of(settings())
    assert (condition.name, condition.levels, condition.thins) == ("default", {}, False)
    (condition,) = conditions_of(settings(dominance=[0.9]))
    assert (condition.name, condition.subordinate_count, condition.thins) == ("default", 20, True)


def test_lists_cross_and_only_what_varies_is_named():
    conditions = conditions_of(settings([0.5, 1], relatedness=["unrelated", "related"], meanings=3))
    assert [condition.name for condition in conditions] == [
        f"relatedness={level}, fraction={share}"
        for level in ("unrelated", "related")
        for share in ("0.5", "1")
    ]
    assert conditions[1].levels == {"relatedness": "unrelated", "fraction": 1}
    assert isinstance(conditions[1].fraction, float)
    assert [(condition.meanings, condition.thins) for condition in conditions[:2]] == [(3, True), (3, False)]


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({"meanings": 9}, "pairs.meanings = 9: it should be a whole number from 2 to 8"),
        ({"meanings": [2, 3.0]}, "a whole number"),
        ({"meanings": []}, "the list is empty"),
        ({"relatedness": "close"}, "'any' or 'unrelated' or 'related' or 'even'"),
        ({"relatedness": [["any"]]}, "or a list of such values"),
        ({"dominance": 90}, "a share between 0 and 1"),
        ({"dominance": "0.9"}, "a share between 0 and 1"),
        ({"dominance": float("nan")}, "a share between 0 and 1"),
        ({"dominance": [0.8, 0.9, 0.8]}, "has 0.8 twice"),
        ({"subordinate_count": True}, "a whole number"),
        ({"fraction": [1, 1.0]}, "twice"),
        ({"fraction": 0}, "corpus.fraction = 0: it should be a share above 0"),
        ({"dominance": ["matched", 0.9]}, "takes only numbers"),
        ({"dominance": 0.4, "meanings": [2, 3]}, "With 2 meanings, a dominance of 0.4"),
        ({"dominance": [0.5, 0.52], "subordinate_count": 2}, "both give the dominant meaning 2 occurrences"),
        (
            {"subordinate_count": list(range(1, 52)), "meanings": [2, 3]},
            "102 conditions, and the limit is 100",
        ),
        ({"file": "a.csv", "meanings": 3}, "pairs.meanings = 3 cannot choose"),
        ({"file": "a.csv", "relatedness": ["any", "related"]}, "pairs.relatedness"),
        ({"file": "a.csv", "part_of_speech": "noun"}, "pairs.part_of_speech"),
        ({"file": "a.csv", "dominance": "even"}, "pairs.dominance"),
    ],
)
def test_levels_that_make_no_sense_are_refused(levels, message):
    with pytest.raises(UserError, match=message):
        conditions_of(settings(**levels))


def test_thinning_applies_to_the_users_pairs():
    assert (
        len(conditions_of(settings([0.5, 1], file="a.csv", dominance=[0.5, 0.9], subordinate_count=[5, 9])))
        == 8
    )


def test_only_what_is_read_is_downloaded():
    assert datasets_needed(settings()) == datasets_needed(settings(file="a.csv", homonyms="edom")) == []
    assert datasets_needed(settings(homonyms="edom", part_of_speech=["any", "same"])) == ["edom", "wordnet"]


def test_conditions_and_sampling_are_light_to_import():
    code = (
        "import sys, udfs.experiment.conditions, udfs.experiment.sampling;"
        "assert not {'scipy.stats', 'pandas', 'nltk', 'sklearn', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])
