"""The methods paragraph, the settings and the references, from what the run recorded."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import conf
from conf.datasets import DATASETS
from conf.wording import count
from pipeline.report.design import levels_of
from pipeline.report.page import About, Items, Section, Table, bullets
from pipeline.report.wording import listed, setting

_CORPORA = {
    "demo": "the sample of English Wikipedia that gensim installs",
    "openstax": "OpenStax textbooks",
    "chilit": "the ChiLit corpus of children's literature",
}


def read_conf(name: str) -> dict[str, Any]:
    """One of the TOML files in conf/."""
    return tomllib.loads((files(conf) / name).read_text(encoding="utf-8"))


def parts_of(model: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """A model's settings, and those of the encoders inside it."""
    yield model
    if isinstance(model.get("encoder"), Mapping):
        yield from parts_of(model["encoder"])


def scoring(unit: str) -> str:
    """`unit` is what the experiment calls an ambiguous word."""
    return (
        "With no usable context, or a tie, the prediction was the dominant meaning. Rare recall is the "
        f"accuracy on all subordinate items. A {unit}'s balanced accuracy is the mean of its accuracy on "
        f"dominant and on subordinate items, and a model's is the mean over the {unit}s that have both."
    )


def corpus_name(about: About) -> str:
    """The corpus's name, without its folders."""
    return Path(about["settings"]["corpus"]["path"]).name


def corpus(about: About) -> str:
    """The paragraph of Methods on the corpus."""
    facts, settings = about["corpus"], about["settings"]["corpus"]
    text = (
        f"The corpus was {_CORPORA.get(settings['path'], corpus_name(about))}: "
        f"{count(facts['documents'], 'document')} with {count(facts['tokens'], 'lower-cased token')} of "
        f"{count(facts['words'], 'word')} (fingerprint {facts['fingerprint'][:12]})."
    )
    if settings["passage_tokens"]:
        text += f" Documents over {settings['passage_tokens']:,} tokens were cut into passages."
    if settings["drop_repeats"]:
        text += f" Exact repeats of a passage were dropped ({facts['repeated_passages']:,})."
    if settings["stop_words"]:
        text += f" Stop words came from {Path(settings['stop_words']).name}."
    tokens = facts["train_tokens"]
    half = "its first half" if settings["split"] == "half" else f"a random half (seed {settings['seed']})"
    notes = dict.fromkeys(about.get("training_notes", {}).values())
    if tokens == facts["tokens"]:
        text += " Models were trained on all of it."
    elif levels_of(about, "fraction") == [1]:
        text += f" Models were trained on {half}, {tokens:,} tokens, and tested on the rest."
    else:  # the notes are about the whole half, and would be wrong for a part of it
        return f"{text} Training text came from {half}, {tokens:,} tokens, and test items from the rest."
    return " ".join([text, *filter(None, notes)])


def sections(about: About, paragraphs: Sequence[str]) -> list[Section]:
    """Methods, which starts with `paragraphs`; the references; and the data's licences."""
    versions = dict(about["versions"])
    ours = versions.pop("homonymlab")
    software = listed((f"{name} {version}" for name, version in versions.items()), len(versions))
    tables = [
        _models(models, caption)
        for models, caption in (
            (about["settings"]["models"] if "corpus" in about else {}, "The settings of each model."),
            (about.get("artificial_models"), "The settings of each model in the artificial language."),
        )
        if models
    ]
    known = read_conf("citations.toml")
    licences = [
        f"{dataset.title}. Licence: {dataset.licence}."
        for dataset in DATASETS.values()
        if dataset.citation in about["citations"] and _used(dataset.citation, about)
    ]
    return [
        Section("Methods", [*paragraphs, f"The run used homonymlab {ours} with {software}.", *tables]),
        Section("References", [Items(sorted(known.get(key, key) for key in about["citations"]))]),
        Section("Data", bullets(licences)),
    ]


def _used(citation: str, about: About) -> bool:
    """eDom is also cited for the built-in profile, which reads none of its data."""
    records = [about, about.get("paper", {})]  # Reproduce has a second set of settings
    read = any(record.get("settings", {}).get("pairs", {}).get("homonyms") == "edom" for record in records)
    return read or citation != DATASETS["edom"].citation


def _models(models: Mapping[str, Mapping[str, Any]], caption: str) -> Table:
    rows = [[name, model["type"], _settings(model)] for name, model in models.items()]
    return Table(["model", "type", "settings"], rows, f"{caption} run.json has every setting of the run.")


def _settings(model: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{key} = {value['type']} ({_settings(value)})" if key == "encoder" else f"{key} = {setting(value)}"
        for key, value in model.items()
        if key != "type"
    )
