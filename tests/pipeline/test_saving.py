import errno
import os
import resource
import stat

import pytest

from pipeline.cli.saving import save


@pytest.fixture(params=["alone", "symbolic link", "hard link"])
def earlier(request, tmp_path):
    """The name that the user gives, and a name under which the same earlier file is known."""
    file, name = tmp_path / "file.csv", tmp_path / "name.csv"
    file.write_bytes(b"earlier")
    file.chmod(0o640)
    if request.param == "alone":
        return file, file
    link = name.symlink_to if request.param == "symbolic link" else name.hardlink_to
    link(file)
    return name, file


def save_on_a_full_disk(path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError) as raised:
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            save(path, bytes(2000))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (raised.value.errno, raised.value.filename) == (errno.EFBIG, str(path))


@pytest.mark.parametrize("content", [b"new", b"new and longer"])
def test_links_and_permissions_stay(earlier, tmp_path, content):
    name, file = earlier
    save(name, content)
    assert file.read_bytes() == content and name.samefile(file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    assert set(tmp_path.iterdir()) == {name, file}


def test_a_full_disk_keeps_the_earlier_file_and_leaves_no_part(earlier, tmp_path):
    name, file = earlier
    save_on_a_full_disk(name)
    save_on_a_full_disk(tmp_path / "new.csv")
    assert file.read_bytes() == b"earlier"
    assert set(tmp_path.iterdir()) == {name, file}


def test_a_new_file_follows_the_umask_and_a_link_to_it(tmp_path):
    (tmp_path / "link").symlink_to("n" * 250)
    umask = os.umask(0o002)
    try:
        save(tmp_path / "link", b"new")
    finally:
        os.umask(umask)
    assert stat.S_IMODE((tmp_path / ("n" * 250)).stat().st_mode) == 0o664


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_colleagues_file_stays_theirs(earlier):
    name, file = earlier
    os.chown(file, 4321, 4321)
    save(name, b"new")
    assert (file.read_bytes(), file.stat().st_uid, file.stat().st_gid) == (b"new", 4321, 4321)


def test_a_named_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        save(tmp_path / "pipe", b"rows")
        assert reader.read() == b"rows"
    assert (tmp_path / "pipe").is_fifo()


def test_an_open_stream_is_written_where_it_stands(tmp_path):
    with (tmp_path / "log").open("wb", buffering=0) as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        log.write(b"before, ")
        save(tmp_path / "link", b"rows")
        log.write(b", after")
    assert (tmp_path / "log").read_bytes() == b"before, rows, after"
