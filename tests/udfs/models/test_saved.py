import json
import shutil
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors

from conf.errors import UserError
from conf.words import STOP_WORDS
from pipeline import load_model
from tests import corpora
from tests.saved_models import CBOW, save, sentence, word
from udfs.corpus.documents import Documents, Occurrences
from udfs.models.base import Meaning, Problem
from udfs.models.building import fit
from udfs.models.registry import resolve

PLUGIN = """
from udfs.models.base import Model
from udfs.models.rules.ridge import Ridge
from udfs.models.spaces.lsa import Lsa

class Mine(Lsa):
    flavour: str = "own"

class Deciding(Lsa):
    def disambiguator(self, artefacts):
        return None

class Encoding(Lsa):
    dimensions: int = 16

    def as_encoder(self, artefacts, window=None):
        return None

class OwnRule(Ridge):
    pass

class Bare(Model):
    pass
"""


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def saved_without_its_module(table):
        (tmp_path / "gone.py").write_text(PLUGIN)
        folder = save(tmp_path, "mine", table)
        (tmp_path / "gone.py").unlink()
        del sys.modules["gone"]
        return folder

    return saved_without_its_module


def test_a_plugin_space_opens_without_its_module_and_runs_nothing_from_its_folder(plugin, saved, monkeypatch):
    folder = plugin({"type": "gone:Mine", "dimensions": 16})
    (folder / "gone.py").write_text("raise SystemExit('it ran')")
    monkeypatch.chdir(folder)
    model, senses = load_model("."), [word(0), word(1)]
    assert model.settings["flavour"] == "own"
    assert model.disambiguate(sentence(0), senses) == load_model(saved("lsa")).disambiguate(
        sentence(0), senses
    )
    assert "gone" not in sys.modules


def test_a_plugins_own_way_of_deciding_is_not_replaced_by_ours(plugin):
    model = load_model(plugin({"type": "gone:Deciding", "dimensions": 16}))
    assert model.neighbours(word(0))[0].label in corpora.topics()[0]
    with pytest.raises(UserError, match="plug-in's own code"):
        model.disambiguate(sentence(0), [word(0), word(1)])


def test_a_model_with_nothing_to_look_up_says_so(plugin):
    with pytest.raises(UserError, match="neither word vectors nor traces"):
        load_model(plugin({"type": "gone:Bare"}))


def test_pretrained_vectors_open_without_their_file(tmp_path):
    (tmp_path / "v.txt").write_text("3 2\ncat 1 0\ndog 3 4\nsky 0 1\n")
    folder = save(tmp_path, "given", {"type": "pretrained", "file": "v.txt"})
    (tmp_path / "v.txt").unlink()
    assert load_model(folder).neighbours("cat") == [("dog", pytest.approx(0.6), None), ("sky", 0, None)]


@pytest.mark.parametrize(
    "table",
    [
        CBOW | {"type": "skipgram", "readout": "context", "include_word": True, "window": 2},
        CBOW | {"type": "fasttext", "buckets": 1000, "epochs": 1, "context_window": 1},
        {"type": "glove", "dimensions": 16},
        {"type": "count", "dimensions": 16},
        {"type": "count", "dimensions": 0},
        {"type": "beagle", "dimensions": 64, "order": "none"},
        {"type": "its", "probe": "product", "window": 1, "stop_words_in_traces": True},
        {"type": "its", "dimensions": 64, "seed": 7},
    ],
    ids=lambda table: table["type"],
)
def test_a_saved_model_scores_as_the_experiment_does(tmp_path, table):
    (model,) = resolve(["m"], {"m": table}).values()
    training = Documents.from_texts(corpora.documents(), stop_words=STOP_WORDS)
    disambiguator = model.disambiguator(fit(model.needs(), [training], tmp_path))
    text, senses = sentence(0, word(0)), [word(0), word(2)]
    item = Occurrences(Documents.from_texts([text], training.vocabulary), np.array([0]), np.array([4]))
    ((expected,),) = disambiguator.cosines(item, [Problem(np.array([0]), [Meaning(s, (s,)) for s in senses])])
    reading = load_model(save(tmp_path, "m", table)).disambiguate(
        text, senses, table["type"] == "its" or None
    )
    assert [score.cosine for score in reading.scores] == pytest.approx(expected, abs=1e-5)


def test_a_rule_answers_about_words_under_its_encoders_name(saved, capsys):
    found = load_model(saved("ridge")).neighbours(word(2))
    assert found == load_model(saved("cbow")).neighbours(word(2))
    assert {score.model for score in found} == {"cbow (encoder of ridge)"}
    assert capsys.readouterr().err == "ridge has no word vectors. This answer is from its encoder, cbow.\n"


@pytest.mark.parametrize(
    "table",
    [{"type": "gone:OwnRule", "encoder": CBOW}, {"type": "ridge", "encoder": {"type": "gone:Encoding"}}],
)
def test_a_rule_with_a_plugins_own_code_is_not_replaced_by_ours(plugin, table):
    with pytest.raises(UserError, match="plug-in's own code"):
        load_model(plugin(table)).disambiguate(sentence(0), [word(0), word(1)])


def test_a_rule_over_a_plain_plugin_space_answers_if_its_folder_says_that_it_is_plain(plugin):
    folder = plugin({"type": "ridge", "encoder": {"type": "gone:Mine", "dimensions": 16}})
    assert load_model(folder).disambiguate(sentence(0), [word(1), word(0)]).predicted == word(0)
    about = json.loads((folder / "model.json").read_text())
    del about["queries"]["standard_encoder"]
    (folder / "model.json").write_text(json.dumps(about))
    with pytest.raises(UserError, match="Train it again"):
        load_model(folder).disambiguate(sentence(0), [word(1), word(0)])


@pytest.mark.parametrize("name", ["cbow", "its"])
def test_any_lost_or_cut_file_is_reported(saved, tmp_path, name):
    folder = shutil.copytree(saved(name), tmp_path / "copy")
    for file in [file for file in folder.rglob("*") if file.is_file()]:
        content = file.read_bytes()
        for harm in (lambda f=file, c=content: f.write_bytes(c[: len(c) // 2]), file.unlink):
            harm()
            with pytest.raises(UserError, match=r"damaged|not a saved model"):
                load_model(folder)
        file.write_bytes(content)


def test_a_later_format_is_refused(saved, tmp_path):
    about = shutil.copytree(saved("cbow"), tmp_path / "copy") / "model.json"
    about.write_text(json.dumps(json.loads(about.read_text()) | {"format": 3}))
    with pytest.raises(UserError, match="Upgrade"):
        load_model(about.parent)


def test_without_text_only_senses_are_out_of_reach(tmp_path):
    folder = save(tmp_path, "private", CBOW, text=False)
    assert not {"text.parquet", "ids.npy"} & {file.name for file in folder.iterdir()}
    assert len(load_model(folder).neighbours(word(0))) == 10
    with pytest.raises(UserError, match=r"report\.text"):
        load_model(folder).senses(word(0))


@pytest.mark.parametrize("binary", [False, True])
def test_both_matrices_load_in_gensim(saved, tmp_path, binary):
    model = load_model(saved("cbow"))
    files = model.export(tmp_path / "new", binary)
    assert sorted((tmp_path / "new").iterdir()) == files
    for file, matrix in zip(files, (model.space.contexts, model.space.targets), strict=True):
        vectors = KeyedVectors.load_word2vec_format(file, binary=binary)
        assert vectors.index_to_key == model.words
        np.testing.assert_array_equal(vectors.vectors, matrix)
    with pytest.raises(UserError, match="exists already"):
        model.export(tmp_path / "new", binary)


@pytest.mark.parametrize("name", ["its", "sparse"])
def test_export_needs_dense_vectors(saved, tmp_path, name):
    with pytest.raises(UserError, match="dense word vectors"):
        load_model(saved(name)).export(tmp_path)


def test_a_folder_cannot_name_code_to_import(saved, tmp_path):
    file = shutil.copytree(saved("its"), tmp_path / "copy") / "model.json"
    about = json.loads(file.read_text())
    about["queries"]["type"] = "gone:Mine"
    file.write_text(json.dumps(about))
    with pytest.raises(UserError, match="unknown type 'gone:Mine'"):
        load_model(file.parent)
