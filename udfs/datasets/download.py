"""Where public data sets are kept, and how they get there."""

import hashlib
import os
import shutil
import subprocess
import zipfile
from collections.abc import Callable, Iterator, Sequence
from importlib.resources.abc import Traversable
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from conf.datasets import DATASETS, Dataset, Source
from conf.errors import UserError, suggest

Progress = Callable[[int, int], None]  # told the steps done, and the steps in all

NLTK_INDEX = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/index.xml"
_CURE = "Check the network, or run `make fetch` where there is one and point $HOMONYMLAB_DATA at a copy."
# Never ask for a password, give up on a stalled line, and leave line endings as they are.
_GIT_OPTIONS = ("credential.helper=", "http.lowSpeedLimit=1", "http.lowSpeedTime=60", "core.autocrlf=false")
_GIT_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GIT_LFS_SKIP_SMUDGE": "1", "LC_ALL": "C"}
# These would turn git on the user's own repository.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def cache_folder() -> Path:
    """The user's cache folder for this program."""
    return user_cache_path("homonymlab")


def data_folder() -> Path:
    """The folder of all data sets: $HOMONYMLAB_DATA, or else the cache folder."""
    return Path(os.environ.get("HOMONYMLAB_DATA") or cache_folder()).expanduser().absolute()


def location(name: str) -> Path:
    """The file or folder that holds a data set, or will. A zip of the folder serves as the folder."""
    if name not in DATASETS:
        raise UserError(f"Unknown data set '{name}'. {suggest(name, DATASETS)}")
    path = data_folder() / DATASETS[name].path
    zipped = path.with_name(f"{path.name}.zip")
    return zipped if not path.exists() and (zipped.exists() or DATASETS[name].nltk) else path


def present(name: str) -> bool:
    """Whether a data set has been downloaded."""
    return location(name).exists()


def required(name: str) -> Path:
    """The location of a data set that has to be there by now."""
    if not present(name):
        raise UserError(f"The data set '{name}' is not at {location(name)}. Run `make fetch` to download it.")
    return location(name)


def contents(name: str) -> Traversable:
    """The folder of a data set, zipped or not."""
    path = required(name)
    return path if path.is_dir() else zipfile.Path(path, f"{path.stem}/")


def download(name: str, progress: Progress = lambda done, steps: None) -> None:
    """Gets a data set unless it is there. It appears whole or not at all; a second process waits for it."""
    from filelock import FileLock

    if present(name):
        return
    target, dataset = location(name), DATASETS[name]
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(data_folder() / f".{name}.lock", mode=0o664):  # a colleague may be the next to try
            if present(name):
                return
            for abandoned in data_folder().glob(f".{name}.part-*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            with TemporaryDirectory(prefix=f".{name}.part-", dir=data_folder()) as scratch:
                get = _from_nltk if dataset.nltk else _from_books if name == "openstax" else _from_git
                get(dataset, Path(scratch), progress).rename(target)
    except OSError as error:
        raise UserError(
            f"Cannot save '{name}' in {data_folder()}: {error.strerror or error}. "
            "Set $HOMONYMLAB_DATA to a folder that you can write to."
        ) from error


def _from_git(dataset: Dataset, scratch: Path, progress: Progress) -> Path:
    kept = scratch / "kept"
    for done, source in enumerate(dataset.sources):
        progress(done, len(dataset.sources))
        folder = _check_out(source, source.files, scratch / str(done))
        for file in (file for pattern in source.files for file in sorted(folder.glob(pattern))):
            copy = kept / source.into / file.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    progress(len(dataset.sources), len(dataset.sources))
    single = kept / Path(dataset.path).name
    return single if single.is_file() else kept


def _from_books(dataset: Dataset, scratch: Path, progress: Progress) -> Path:
    from udfs.datasets import openstax

    modules = []
    for done, source in enumerate(dataset.sources):
        progress(done, len(dataset.sources))
        folder = _check_out(source, openstax.files(source.collections), scratch / str(done))
        modules += openstax.read_modules(folder, source.collections)
        shutil.rmtree(folder)
    openstax.write_corpus(modules, scratch / dataset.path)
    progress(len(dataset.sources), len(dataset.sources))
    return scratch / dataset.path


def _from_nltk(dataset: Dataset, scratch: Path, progress: Progress) -> Path:
    """Not through NLTK's downloader, which refuses proxies and folders that a group may write to."""
    from xml.etree.ElementTree import ParseError, fromstring

    try:
        package = fromstring(b"".join(_pieces(NLTK_INDEX))).find(f".//package[@id='{dataset.nltk}']")
    except ParseError:  # such as a network's log-in page
        package = None
    if package is None:
        raise UserError(f"Cannot download {dataset.origin} ({NLTK_INDEX} does not list it).\n{_CURE}")
    zipped, url = scratch / "kept.zip", package.attrib["url"]
    size = int(package.attrib["size"])
    progress(0, 100)
    with zipped.open("wb") as stream:
        for piece in _pieces(url):
            stream.write(piece)
            progress(100 * stream.tell() // size, 100)
    if hashlib.md5(zipped.read_bytes(), usedforsecurity=False).hexdigest() != package.attrib["checksum"]:
        raise UserError(f"Cannot download {url} (it arrived damaged).\n{_CURE}")
    return zipped


def _pieces(url: str) -> Iterator[bytes]:
    """What a web address holds, fetched through the user's proxy if there is one."""
    from http.client import HTTPException
    from urllib.request import build_opener

    try:
        with build_opener().open(url, timeout=60) as response:
            while piece := response.read(2**18):
                yield piece
    except (OSError, HTTPException) as error:
        raise UserError(f"Cannot download {url} ({getattr(error, 'reason', error)}).\n{_CURE}") from error


def _check_out(source: Source, patterns: Sequence[str], clone: Path) -> Path:
    """Fetches one commit, and of its files only those that match. Gives the source's folder in the clone."""
    if shutil.which("git") is None:
        raise UserError(f"Downloading {source.url} needs git, which is not on the PATH. Install git.")
    clone.mkdir()
    environment = {key: value for key, value in os.environ.items() if key not in _GIT_PLACES}
    for arguments in (
        ["init"],
        ["remote", "add", "origin", source.url],
        ["sparse-checkout", "set", "--no-cone", *(Path("/", source.folder, p).as_posix() for p in patterns)],
        ["fetch", "--depth=1", "--filter=blob:none", "origin", source.commit],
        ["checkout", source.commit],
    ):
        result = subprocess.run(
            ["git", *(part for option in _GIT_OPTIONS for part in ("-c", option)), *arguments],
            cwd=clone,
            env=environment | _GIT_ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        # A checkout that could not read a file says so, and still exits with 0.
        errors = [line for line in result.stderr.splitlines() if line.startswith(("fatal:", "error:"))]
        if result.returncode or errors:
            reason = errors[0] if errors else " ".join(result.stderr.split())
            raise UserError(f"Cannot download {source.url} ({reason}).\n{_CURE}")
    folder = clone / source.folder
    for pattern in patterns:
        if not any(folder.glob(pattern)):
            raise UserError(f"{source.url} has no {Path(source.folder, pattern)} at commit {source.commit}.")
    return folder
