import gzip
import hashlib
import io
import os
import subprocess
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from threading import Thread

import pytest

from conf.datasets import DATASETS, Dataset, Source
from conf.errors import UserError
from udfs.datasets.download import cache_folder, contents, download, location, present


@pytest.fixture
def data(tmp_path, monkeypatch):
    """An empty data folder. Git finds GitHub's repositories under tmp_path, and may not use the network."""
    config = tmp_path / "gitconfig"
    config.write_text(
        f'[url "{tmp_path.as_uri()}/"]\ninsteadOf = https://github.com/\n'
        "[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n"
        "[user]\nname = Test\nemail = test@example.org\n[core]\nautocrlf = true\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("HOMONYMLAB_DATA", str(tmp_path / "my data [1]"))
    return tmp_path / "my data [1]"


def commit(repository, texts):
    for name, text in texts.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    for command in ("init", "add .", "commit -m files", "rev-parse HEAD"):
        done = subprocess.run(["git", *command.split()], cwd=repository, check=True, capture_output=True)
    return done.stdout.decode().strip()


@pytest.fixture
def declare(monkeypatch):
    def declare(path, *sources, name="toy", nltk=""):
        monkeypatch.setitem(DATASETS, name, Dataset("Toy", path, "CC0", "none", sources, nltk))

    return declare


def visible(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.suffix != ".lock")


def test_every_data_set_is_pinned_licensed_and_cited():
    cited = tomllib.loads((files("conf") / "citations.toml").read_text(encoding="utf-8"))
    for dataset in DATASETS.values():
        assert dataset.citation in cited and dataset.licence
        assert bool(dataset.nltk) != bool(dataset.sources)
        assert all(len(source.commit) == 40 and source.commit in dataset.origin for source in dataset.sources)


def test_only_the_listed_files_of_the_pinned_commit_arrive(data, tmp_path, declare):
    pinned = commit(tmp_path / "lab/one", {"d/x/a.txt": "old\n", "d/x/a.bin": "", "other.txt": ""})
    commit(tmp_path / "lab/one", {"d/x/a.txt": "new\n"})
    second = commit(tmp_path / "lab/two", {"b.txt": "b"})
    declare("toy", Source("lab/one", pinned, "d", ["*/*.txt"]), Source("lab/two", second, "", ["b.txt"], "y"))
    steps = []
    download("toy", lambda *step: steps.append(step))
    assert visible(data) == ["toy", "toy/x", "toy/x/a.txt", "toy/y", "toy/y/b.txt"]
    assert (contents("toy") / "x" / "a.txt").read_bytes() == b"old\n"
    assert steps == [(0, 2), (1, 2), (2, 2)]


def test_two_downloads_at_once_fetch_once(data, tmp_path, declare):
    declare("toy/a.csv", Source("lab/one", commit(tmp_path / "lab/one", {"a.csv": "a"}), files=["a.csv"]))
    (data / ".toy.part-killed").mkdir(parents=True)
    steps = []
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: download("toy", lambda *step: steps.append(step)), range(2)))
    assert steps == [(0, 1), (1, 1)]
    assert visible(data) == ["toy", "toy/a.csv"]
    assert location("toy").read_text() == "a"


def test_a_failed_download_leaves_nothing_and_names_the_cure(data, tmp_path, declare):
    pinned = commit(tmp_path / "lab/one", {"a.txt": ""})
    declare("toy", Source("lab/one", pinned, files=["a.txt"]), Source("lab/gone", pinned, files=["a.txt"]))
    with pytest.raises(UserError, match=r"Cannot download .*lab/gone.*\n.*make fetch"):
        download("toy")
    declare("toy", Source("lab/one", pinned, files=["a.txt", "b.txt"]))
    with pytest.raises(UserError, match=r"has no b\.txt"):
        download("toy")
    assert visible(data) == []


def test_missing_git_and_an_unwritable_folder_are_named(data, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="Install git"):
        download("edom")
    monkeypatch.setenv("HOMONYMLAB_DATA", str(tmp_path / "gitconfig" / "data"))
    with pytest.raises(UserError, match="folder that you can write to"):
        download("edom")


def test_a_zip_that_is_already_there_is_used_as_the_folder(data):
    with pytest.raises(UserError, match="make fetch"):
        contents("usf")
    data.mkdir()
    with zipfile.ZipFile(data / "usf.zip", "w") as archive:
        archive.writestr("usf/a.txt", "a")
    download("usf")
    assert (contents("usf") / "a.txt").read_text() == "a"
    assert [path.name for path in data.iterdir()] == ["usf.zip"]


def test_downloads_go_to_the_cache_folder_by_default(monkeypatch):
    monkeypatch.delenv("HOMONYMLAB_DATA", raising=False)
    assert location("edom").is_relative_to(cache_folder())
    with pytest.raises(UserError, match="Did you mean 'edom'"):
        location("eDom")


@contextmanager
def serving(answer):
    """A web server on loopback. `answer` turns what is asked for into bytes, or None if there are none."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = answer(self.path)
            self.send_response(404 if body is None else 200)
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def nltk_site(data, declare, monkeypatch):
    """A mock of NLTK's site, with the package `toy`. Gives its address, and its pages for a test to spoil."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("toy/a.txt", "a")
    pages = {"/toy.zip": packed.getvalue()}
    with serving(pages.get) as address:
        pages["/index.xml"] = (
            f'<nltk_data><packages><package id="toy" url="{address}/toy.zip" size="{len(packed.getvalue())}" '
            f'checksum="{hashlib.md5(packed.getvalue()).hexdigest()}"/></packages></nltk_data>'
        ).encode()
        monkeypatch.setattr("udfs.datasets.download.NLTK_INDEX", f"{address}/index.xml")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        declare("nltk_data/corpora/toy", nltk="toy")
        yield address, pages


def test_an_nltk_set_arrives_for_the_whole_group_under_umask_002(data, nltk_site):
    steps, umask = [], os.umask(0o002)
    try:
        download("toy", lambda *step: steps.append(step))
    finally:
        os.umask(umask)
    assert (contents("toy") / "a.txt").read_text() == "a"
    assert visible(data) == ["nltk_data", "nltk_data/corpora", "nltk_data/corpora/toy.zip"]
    assert steps == [(0, 100), (100, 100)]
    assert location("toy").stat().st_mode & 0o777 == 0o664
    assert all(path.stat().st_mode & 0o060 == 0o060 for path in data.rglob("*"))


def test_an_nltk_set_comes_through_the_users_proxy(nltk_site, monkeypatch):
    (address, pages), asked = nltk_site, []

    def relay(url):
        asked.append(url)
        return pages.get(url.removeprefix(address))

    with serving(relay) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        download("toy")
    assert asked == [f"{address}/index.xml", f"{address}/toy.zip"]
    assert (contents("toy") / "a.txt").read_text() == "a"


@pytest.mark.parametrize(
    ("page", "content", "cause"),
    [
        ("/index.xml", None, "Not Found"),
        ("/index.xml", b"<html>Log in<br></html>", "does not list it"),
        ("/index.xml", b"<nltk_data/>", "does not list it"),
        ("/toy.zip", None, "Not Found"),
        ("/toy.zip", b"PK", "arrived damaged"),
    ],
)
def test_a_failed_nltk_download_leaves_nothing_and_names_the_cause(data, nltk_site, page, content, cause):
    nltk_site[1][page] = content
    with pytest.raises(UserError, match=rf"Cannot download .*{cause}.*\n.*make fetch"):
        download("toy")
    assert not [path for path in visible(data) if "toy" in path]


def test_the_textbook_corpus_keeps_only_prose(data, tmp_path, declare):
    def prose(word, count=120):
        return " ".join([word] * count)

    def module(body, kind=""):
        return (
            f'<document xmlns="http://cnx.rice.edu/cnxml" class="{kind}"><content>{body}</content></document>'
        )

    def book(*modules):
        listed = "".join(f'<module document="{name}"/>' for name in modules)
        return f'<collection xmlns="http://cnx.rice.edu/collxml">{listed}</collection>'

    unwanted = f"<para>{prose('unwanted')}</para>"
    texts = {
        "collections/a.collection.xml": book("preface", "first"),
        "collections/b.collection.xml": book("first", "second"),
        "modules/preface/index.cnxml": module(unwanted * 2 + f"<para>{prose('no')}</para>", "preface"),
        "modules/unlisted/index.cnxml": module(f"<para>{prose('unlisted', 300)}</para>"),
        "modules/first/index.cnxml": module(
            f"<para><emphasis>o</emphasis>ne<math>x</math>{prose('one', 119)}"
            f"<list><item>{prose('item')}</item><item>too short</item></list></para>"
            f'<exercise>{unwanted}</exercise><section class="references">{unwanted}</section>'
            f"<table>{unwanted}</table><para>{prose('rest', 12)}</para>"
        ),
        "modules/second/index.cnxml": module(f"<para>{prose('one')}</para><para>{prose('two', 220)}</para>"),
    }
    source = Source("lab/books", commit(tmp_path / "lab/books", texts), collections=["a", "b"])
    declare("openstax.txt.gz", source, name="openstax")
    download("openstax")
    passages = gzip.decompress(location("openstax").read_bytes()).decode().splitlines()
    assert sorted(passages) == [f"{prose('one')} {prose('item')} {prose('rest', 12)}", prose("two", 220)]


def test_a_prepared_folder_has_every_data_set(shared_data):
    assert [name for name in DATASETS if not present(name)] == []
