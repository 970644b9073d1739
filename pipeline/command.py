"""The base of the tasks that users type: flags to settings and models, and the printed result."""

import atexit
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any, ClassVar

import luigi
from luigi.cmdline_parser import CmdlineParser
from luigi.task_register import Register

from conf.errors import Failure, UserError
from conf.loading import load_settings
from conf.schema import Settings
from pipeline import summaries, terminal
from pipeline.luigi_defaults import OwnTask, TextParameter
from pipeline.plan import Plan
from pipeline.steps.publishing import Run, WriteReport
from pipeline.workspace import Workspace
from udfs.corpus.files import check_encoding
from udfs.datasets.download import present
from udfs.models.base import Model
from udfs.models.registry import resolve

shown: set[Path] = set()  # the runs that this process has printed


@contextmanager
def _refusing() -> Iterator[None]:
    """For what can be refused without Spark. While Luigi plans, an exit leaves one clean line."""
    try:
        yield
    except (UserError, OSError) as error:
        raise SystemExit(f"Error: {Failure.of(error).message}") from None


class Uncached(Register):  # type: ignore[misc]
    """Luigi hands out one instance for equal parameters. A command must look at its files anew each time."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return type.__call__(cls, *args, **kwargs)


class Command(OwnTask, metaclass=Uncached):
    corpus = TextParameter("", description="demo (the default), openstax, or a file, folder or glob")
    layout = TextParameter("", description="how to read the corpus; auto by default")
    encoding = TextParameter("", description="of the corpus and of tables; utf-8 by default")
    models = TextParameter("", description="comma-separated built-in types or [models.NAME] tables")
    pairs = TextParameter("", description="a table of two words a row, used instead of sampling")
    homonyms = TextParameter("", description="edom, eDom's file, or a table of word, per_million, dominance")
    config = TextParameter("", description="a preset (paper, all) or a TOML file; flags win over it")
    out = TextParameter("results", description="the folder for everything written")

    default_models: ClassVar[Sequence[str]] = ("cbow", "its", "ridge")

    def describe(self) -> Run:
        """The steps of results that this command publishes."""
        raise NotImplementedError

    def flags(self) -> dict[str, dict[str, Any]]:
        return {
            "corpus": {"path": self.corpus, "layout": self.layout, "encoding": self.encoding},
            "pairs": {"file": self.pairs, "homonyms": self.homonyms},
            "run": {"models": [name.strip() for name in self.models.split(",") if name.strip()]},
        }

    @cached_property
    def settings(self) -> Settings:
        given = {
            name: {key: value for key, value in flags.items() if value}
            for name, flags in self.flags().items()
        }
        settings = load_settings(self.config, given)
        check_encoding(settings.corpus.encoding)
        return settings

    @cached_property
    def workspace(self) -> Workspace:
        if "://" in self.out:
            raise UserError(
                f"--out {self.out} must be a path on a file system that every node shares, not a URI."
            )
        return Workspace(Path(self.out).expanduser().absolute())

    @cached_property
    def published(self) -> Run:
        return self.describe()

    @property
    def folder(self) -> Path:
        """The run's folder."""
        return self.published.folder

    def chosen(self, defaults: Sequence[str] = (), deciding: bool = True) -> dict[str, Model]:
        """The models to run. Each must be able to run here and, if `deciding`, to choose a meaning."""
        settings = self.settings
        models = resolve(
            settings.run.models or defaults or self.default_models, settings.models, settings.folder
        )
        for name, model in models.items():
            if deciding and not model.can("disambiguator"):
                raise UserError(
                    f"'{name}' is only an encoder. Make it the `encoder` of a rule, such as ridge."
                )
            model.check()
        return models

    def plan(
        self, models: dict[str, Model], sims: Sequence[int] = (), datasets: Sequence[str] = (), **more: bool
    ) -> Plan:
        corpus, pairs = self.settings.corpus, self.settings.pairs
        downloads = [*datasets, *["openstax"] * (corpus.path == "openstax")]
        downloads += ["edom"] * bool(sims and pairs.homonyms == "edom" and not pairs.file)
        return Plan(self.workspace, self.settings, models, sims, downloads, **more)

    def whole_number(self, flag: str, most: int = 2**63 - 1) -> int:
        value = getattr(self, flag)
        if type(value) is not int or not 1 <= value <= most:
            raise UserError(f"--{flag} must be a whole number from 1 to {most:,}, not '{value}'.")
        return value

    def requires(self) -> WriteReport:
        with _refusing():
            if all(map(present, self.published.downloads)) and not self._report.complete():
                self.published.plan.check()
        return self._report

    def complete(self) -> bool:
        """Only once this process has printed it, so that a finished run prints again."""
        if threading.current_thread() is threading.main_thread() and CmdlineParser.get_instance():
            signal.signal(signal.SIGINT, self._interrupted)
            signal.signal(signal.SIGTERM, self._interrupted)
        with _refusing():
            if luigi.interface.core().workers > 1:
                raise UserError("Leave out --workers: each would start a JVM, and Spark uses every core.")
            return self._report.complete() and self.folder in shown

    @property
    def _report(self) -> WriteReport:
        return WriteReport(self.published.plan, self.published)

    def run(self) -> None:
        self.workspace.close()
        linked = self.workspace.point_latest(self.folder)
        summaries.show(self.folder)
        inside = self.folder.is_relative_to(Path.cwd())
        terminal.say(f"\nResults: {self.folder.relative_to(Path.cwd()) if inside else self.folder}")
        if not linked:
            terminal.say(f"{self.workspace.out / 'latest'} could not be pointed at them.")
        shown.add(self.folder)

    def on_failure(self, error: BaseException) -> str:
        message = (
            f"Cannot read {self.folder}: {Failure.of(error).message}\nMove that folder away, and run again."
        )
        if not isinstance(error, BrokenPipeError):  # the reader of our output has had enough
            terminal.complain(message)
        return message

    def _interrupted(self, number: int, frame: FrameType | None) -> None:
        """Ends at once. Unwinding would pass through Py4J and Luigi, which answer with tracebacks."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.write(2, b"\x1b[?25h\n" * os.isatty(2) + b"Interrupted. The same command resumes from here.\n")
        atexit._run_exitfuncs()
        os._exit(128 + number)
