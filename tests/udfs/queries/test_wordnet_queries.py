import pytest

from conf.errors import UserError
from pipeline import load_model
from tests.saved_models import save
from udfs.queries.wordnet import relations

TEXTS = [
    "river water slope land bank",
    "ridge pile",
    "deposits money lending institution bank loan",
    "tree trunk oak plant",
]

pytestmark = pytest.mark.usefixtures("shared_data")


def test_relations_in_two_languages():
    found = {(row.relation, row.related) for row in relations("Trees") if row.synset == "tree.n.01"}
    expected = {
        "synset": "tree.n.01",
        "hypernym": "woody_plant.n.01",
        "hyponym": "oak.n.02",
        "meronym": "trunk.n.01",
    }
    assert set(expected.items()) <= found
    assert any(row.related == "dog.n.01" and "chien" in row.words for row in relations("chien", "fra"))
    with pytest.raises(UserError, match="nearest spellings: elephant"):
        relations("elephannt")
    with pytest.raises(UserError, match="Did you mean 'fra'"):
        relations("chien", "fr")


def test_a_model_scores_relations_and_chooses_among_synsets(tmp_path):
    model = load_model(save(tmp_path, "its", texts=TEXTS))
    cosines = {row.related: row.cosine for row in model.relations("tree")}
    assert cosines["oak.n.02"] == pytest.approx(model.similarity("tree", "oak").cosine)
    assert cosines["tree.n.01"] is None  # its only word is "tree"
    scores = {s.label: s.cosine for s in model.disambiguate("the river [bank]", pos="n").scores}
    assert scores["bank.n.01"] > scores["depository_financial_institution.n.01"] > scores["bank.n.03"] == 0
    (tmp_path / "s.csv").write_text("sentence\nthe ridge [bank]\nthe river [zzzz]\n")
    found = model.score_sentences(tmp_path / "s.csv", use_wordnet=True, pos="n")
    assert found["predicted"] == ["bank.n.03", None]
    assert found["status"][1].startswith("WordNet has no word")
