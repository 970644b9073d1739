"""The sub-commands that download data sets and empty the cache."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from conf.errors import UserError
from pipeline.cli.arguments import Run, note
from pipeline.cli.terminal import progress, say


def fetch(parser: ArgumentParser) -> Run:
    """Downloads public data sets, so that later runs need no network."""
    parser.add_argument("names", nargs="*", metavar="NAME", help="data sets (all of them)")

    def run(given: Namespace) -> None:
        from conf.datasets import DATASETS
        from udfs.datasets.download import location

        names = given.names or list(DATASETS)
        for name in names:
            location(name)  # refuses an unknown name before any download
        for name in names:
            fetch_with_progress([name])
            say(f"{name:<12}{location(name)}")

    return run


def clean(parser: ArgumentParser) -> Run:
    """Empties the cache of steps. Finished runs and their models stay."""
    parser.add_argument("--out", type=Path, default=Path("results"), help="as given to the runs (results)")
    parser.add_argument("--days", type=float, default=0, metavar="N", help="keep what is younger than this")

    def run(given: Namespace) -> None:
        from rich.filesize import decimal

        from udfs.store.local import Store

        out = given.out.expanduser()
        if not given.days >= 0:
            raise UserError(f"--days is {given.days:g}. Give 0 or more.")
        if not out.is_dir():
            raise UserError(f"There is no folder {out}. Give the --out that the runs had.")
        say(f"Freed {decimal(Store(out).prune(given.days))} in {out / 'cache'}.")

    return run


def fetch_with_progress(names: Sequence[str]) -> None:
    """Downloads those that are missing. Progress goes to stderr, apart from a query's results."""
    from conf.datasets import DATASETS
    from udfs.datasets.download import download, present

    steps = [(0, 0)]
    for name in (name for name in names if not present(name)):
        note(f"Downloading {DATASETS[name].title} ({DATASETS[name].licence})")
        with redirect_stdout(sys.stderr), progress(name, lambda: steps[-1]):
            download(name, lambda done, total: steps.append((done, total)))
