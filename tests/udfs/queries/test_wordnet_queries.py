import json

import pytest

from conf.errors import UserError
from pipeline import load_model
from pipeline.cli import main
from tests.saved_models import CBOW, save
from udfs.queries import semcor_uses
from udfs.queries.wordnet import relations

TEXTS = [
    "river water slope land bank",
    "ridge pile",
    "deposits money lending institution bank loan",
    "tree trunk oak plant",
]

SHORE, LENDER = "bank.n.01", "depository_financial_institution.n.01"
TAGGED = [("1:14:00::", "the teller at our", "cashed a cheque")] * 5 + [
    ("1:17:01::", "otters swam by the muddy", "among reeds")
] * 2


def write_semcor(folder, tagged):
    for part in ("brown1", "brown2", "brownv"):
        (folder / part / "tagfiles").mkdir(parents=True, exist_ok=True)
    for number, (sense, before, after) in enumerate(tagged):
        left, right = ("".join(f"<wf>{word}</wf>" for word in side.split()) for side in (before, after))
        text = f'<c><s>{left}<wf lemma="bank" lexsn="{sense}">bank</wf>{right}</s></c>'
        (folder / f"brown1/tagfiles/{number}.xml").write_text(text)


@pytest.fixture(autouse=True)
def semcor(shared_data, tmp_path, monkeypatch):
    """The real WordNet beside a made-up SemCor, whose folder this gives, and an empty cache."""
    corpora = tmp_path / "data/nltk_data/corpora"
    write_semcor(corpora / "semcor", TAGGED)
    for name in ("wordnet.zip", "omw-1.4.zip"):
        (corpora / name).symlink_to(shared_data / "nltk_data/corpora" / name)
    monkeypatch.setenv("HOMONYMLAB_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(semcor_uses, "cache_folder", lambda: tmp_path / "cache")
    return corpora / "semcor"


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
    assert {row.model for row in model.relations("tree")} == {"its"}
    assert cosines["tree.n.01"] is None  # its only word is "tree"
    scores = {s.label: s.cosine for s in model.disambiguate("the river [bank]", pos="n").scores}
    assert scores["bank.n.01"] > scores["depository_financial_institution.n.01"] > scores["bank.n.03"] == 0
    (tmp_path / "s.csv").write_text("sentence\nthe ridge [bank]\nthe river [zzzz]\n")
    found = model.score_sentences(tmp_path / "s.csv", use_wordnet=True, pos="n")
    assert found["model_alone"] == ["bank.n.03", None]
    assert found["without_model"] == found["predicted"] == ["bank.n.03", None]  # by its gloss, "a long ridge"
    assert found["model"] == ["its+wordnet"] * 2
    assert found["prior_2"][1] is found["probability_2"][1] is found["predicted"][1] is None
    assert found["status"][1].startswith("WordNet has no word")


def test_the_prior_counts_an_inflected_words_tags_and_examples_can_outweigh_it(tmp_path):
    model = load_model(save(tmp_path, "its", texts=TEXTS))
    reading = model.disambiguate("water otters swam by the muddy [banks] among reeds", pos="n")
    labels = [score.label for score in reading.scores]
    counts = [{SHORE: 2, LENDER: 5}.get(label, 0) + 1 / rank for rank, label in enumerate(labels, 1)]
    assert reading.priors == pytest.approx([count / sum(counts) for count in counts])
    assert reading.predicted == reading.without_model == SHORE
    assert sum(reading.probabilities) == pytest.approx(1)


def test_only_the_models_own_part_differs_between_models(tmp_path):
    sentence = "the teller at our [bank] cashed a loan"
    its = load_model(save(tmp_path, "its", texts=TEXTS)).disambiguate(sentence, pos="n")
    table = {"type": "ridge", "encoder": CBOW}
    rule = load_model(save(tmp_path, "ridge", table, TEXTS, text=False)).disambiguate(sentence, pos="n")
    assert (its.model, rule.model, rule.scores[0].model) == ("its+wordnet", "ridge+wordnet", "ridge")
    assert its.probabilities_without_model == rule.probabilities_without_model
    assert its.probabilities != rule.probabilities
    assert rule.model_alone == rule.predicted == LENDER


def test_the_shell_shows_the_models_part_beside_the_prior(tmp_path, capsys):
    folder = save(tmp_path, "its", texts=TEXTS)
    assert main(["disambiguate", str(folder), "the river [bank]", "--wordnet", "--format", "json"]) == 0
    out, err = capsys.readouterr()
    rows = json.loads(out)
    columns = "sense cosine context gloss probability probability_without_model prior model"
    assert list(rows[0]) == columns.split() and "not that of its alone" in err
    assert rows == sorted(rows, key=lambda row: -row["probability"])


def test_semcor_is_read_again_only_if_it_changes_or_its_copy_is_damaged(semcor, tmp_path, monkeypatch):
    def shores():
        semcor_uses._kept.cache_clear()  # as in a new process
        return [target.word for target in semcor_uses.semcor_uses().targets("bank%1:17:01::")]

    assert shores() == ["bank"] * 2
    with monkeypatch.context() as patch:
        patch.setattr(semcor_uses, "_save", None)  # which fails, if SemCor is read again
        assert shores() == ["bank"] * 2
    (copy,) = tmp_path.glob("cache/*/*/senses.parquet")
    copy.write_bytes(b"cut")
    assert shores() == ["bank"] * 2 and copy.stat().st_size > 3
    write_semcor(semcor, TAGGED[-1:])
    assert shores() == ["bank"] * 3
