import tomllib
from importlib.resources import files

import pytest

from conf.errors import UserError
from udfs.models.building import identity
from udfs.models.registry import TYPES, VARIANTS, describe, resolve

BUILT_IN = sorted({*TYPES, *VARIANTS} - {"pretrained"})


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_model_survives_its_description_and_cites_known_works(name):
    model = resolve([name], {})[name]
    assert describe(resolve(["again"], {"again": describe(model)})["again"]) == describe(model)
    assert set(model.citations) <= set(tomllib.loads((files("conf") / "citations.toml").read_text("utf-8")))


def test_lists_make_every_combination():
    models = resolve(["m"], {"m": {"type": "cbow", "window": [2, 5], "include_word": [True, False]}})
    assert {name: (model.window, model.include_word) for name, model in models.items()} == {
        "m-window-2-include_word-true": (2, True),
        "m-window-2-include_word-false": (2, False),
        "m-window-5-include_word-true": (5, True),
        "m-window-5-include_word-false": (5, False),
    }


def test_a_rule_over_a_grid_is_a_grid():
    models = resolve(["ridge"], {"cbow": {"window": [2, 5]}})
    assert {name: model.encoder.window for name, model in models.items()} == {
        "ridge-cbow-window-2": 2,
        "ridge-cbow-window-5": 5,
    }


def test_a_read_out_follows_its_model_and_shares_its_training():
    plain, context = resolve(["cbow", "cbow-context"], {"cbow": {"epochs": 3}}).values()
    assert (context.epochs, context.readout) == (3, "context")
    assert identity(plain) == identity(context) != identity(resolve(["cbow"], {})["cbow"])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"cbow": {"windw": 2}}, "Unknown setting 'models.cbow.windw'. Did you mean 'window'?"),
        ({"cbow": {"window": 0}}, "models.cbow.window = 0"),
        ({"cbow": {"window": "5"}}, "models.cbow.window = '5'"),
        ({"cbow": {"window": []}}, "at least one value"),
        ({"unused": {"type": "cbwo"}}, "Did you mean 'cbow'?"),
        ({"a": {"like": "b"}, "b": {"like": "a"}}, "refers to itself"),
        ({"ridge": {"encoder": "ridge"}}, "refers to itself"),
        ({"cbow": {"window": [2, 5]}, "cbow-window-2": {"type": "its"}}, "both make a model 'cbow-window-2'"),
        ({"cbow": {"window": [2, 2]}}, "both called 'cbow-window-2'"),
        ({"../up": {"type": "its"}}, "may hold only"),
        ({"mine": {"type": "no_such_module:Mine"}}, "Cannot load 'no_such_module:Mine'"),
        ({"mine": {"type": "json:JSONDecoder"}}, "must be a subclass"),
    ],
)
def test_a_bad_table_is_named(tables, message):
    with pytest.raises(UserError) as error:
        resolve(["cbow"], tables)
    assert message in str(error.value)


def test_a_plugin_that_another_module_hides_is_refused(tmp_path):
    (tmp_path / "random.py").write_text("from udfs.models.its import Its as Mine")
    with pytest.raises(UserError, match="Python has another module 'random'"):
        resolve(["mine"], {"mine": {"type": "random:Mine"}}, tmp_path)
