"""What the steps of one build read from outside the store. Each is read once, so that all steps agree."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from luigi.task_register import Register

from conf.schema import Section, Settings
from udfs.corpus.built_in import BUILT_IN, corpus_files
from udfs.corpus.files import find_files
from udfs.models.base import Model
from udfs.models.registry import resolve
from udfs.store.fingerprints import Fingerprint
from udfs.store.local import Store
from udfs.store.source_code import SourceCode, source_code


@dataclass(eq=False)
class Inputs:
    """One look at the settings, the user's files and the source code."""

    settings: Settings
    store: Store
    fingerprints: dict[Path, Fingerprint] = field(default_factory=dict)
    _models: dict[tuple[str, ...], dict[str, Model]] = field(default_factory=dict)
    _code: dict[tuple[type, ...], SourceCode] = field(default_factory=dict)

    def with_settings(self, settings: Settings, store: Store) -> "Inputs":
        """The same look at the files and the source code, under other settings."""
        return Inputs(settings, store, self.fingerprints, _code=self._code)

    @cached_property
    def corpus_files(self) -> list[Path]:
        path = self.settings.corpus.path
        if path in BUILT_IN:
            return corpus_files(path)
        found = find_files(path)
        return self.store.without_own(found) or found

    def models(self, names: Sequence[str]) -> dict[str, Model]:
        """The models that some names stand for, each under its label. Each must be able to run here."""
        if tuple(names) not in self._models:
            tasks = len(Register._reg)
            self._models[tuple(names)] = resolve(names, self.settings.models, self.settings.folder)
            # A plug-in's module is imported anew, and Luigi would know any tasks in it twice.
            del Register._reg[tasks:]
            for model in self._models[tuple(names)].values():
                model.check()
        return self._models[tuple(names)]

    def fingerprint(self, path: Path) -> Fingerprint:
        if path not in self.fingerprints:
            self.fingerprints[path] = Fingerprint.of(path)
        return self.fingerprints[path]

    def code(self, classes: Sequence[type]) -> SourceCode:
        """The source code of some steps, models or recipes, with the `libraries` that they name."""
        if tuple(classes) not in self._code:
            libraries = [
                name for cls in classes if issubclass(cls, Section) for name in getattr(cls, "libraries", ())
            ]
            self._code[tuple(classes)] = code = source_code(classes, libraries)
            code.check()
        return self._code[tuple(classes)]
