import resource

import pytest

from conf.errors import OutOfMemory, UserError
from jobs import machine

GB = 2**30


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A machine with a terabyte and no limits. Its control groups are under tmp_path."""
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"total": 2**40}))
    monkeypatch.setattr("resource.getrlimit", lambda _: (resource.RLIM_INFINITY,) * 2)
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    monkeypatch.setattr(machine, "OUR_GROUPS", tmp_path / "ours")
    for unit in ("NODE", "CPU"):
        monkeypatch.delenv(f"SLURM_MEM_PER_{unit}", raising=False)


def test_cores_and_heap_come_from_slurms_allocation(large, monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "3")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "1024")
    assert (machine.allocated_cores(), machine.memory_bytes(), machine.heap_megabytes()) == (3, 3 * GB, 1024)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 2**40),  # a Mac
        ({"ours": "0::/\n", "memory.max": "max"}, 2**40),
        ({"ours": "0::/\n", "memory.max": 2 * GB}, 2 * GB),
        ({"ours": "0::/job/step\n", "job/memory.max": 3 * GB, "job/step/memory.max": "max"}, 3 * GB),
        ({"ours": "5:cpu:/\n4:memory:/docker/1\n0::/\n", "memory/memory.limit_in_bytes": 4 * GB}, 4 * GB),
        ({"ours": "4:memory:/job\n", "memory/job/memory.limit_in_bytes": 5 * GB}, 5 * GB),
        ({"ours": "4:memory:/\n", "memory/memory.limit_in_bytes": 2**63 - 4096}, 2**40),
    ],
)
def test_a_control_groups_limit_counts_in_both_layouts(large, tmp_path, files, expected):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert machine.memory_bytes() == expected


def test_the_heap_leaves_room_under_ulimit(large, monkeypatch):
    assert machine.heap_megabytes() == 8192
    monkeypatch.setattr("resource.getrlimit", lambda _: (16 * GB, resource.RLIM_INFINITY))
    assert machine.heap_megabytes() == 2048


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts mock Javas in the three places, each a version or a script, and gives their homes by place."""
    homes = {"private": tmp_path / "own/lib/jvm", "home": tmp_path / "home", "path": tmp_path / "path"}
    monkeypatch.setattr(machine, "PRIVATE_JAVA", tmp_path / "own")
    monkeypatch.setenv("JAVA_HOME", str(homes["home"]))
    monkeypatch.setenv("PATH", str(homes["path"] / "bin"))

    def install(spark="4.3.0", **javas):
        monkeypatch.setattr(machine, "version", lambda _: spark)
        for place, java in javas.items():
            told = f"java.specification.version = {java}\njava.home = {homes[place]}"
            script = homes[place] / "bin" / "java"
            script.parent.mkdir(parents=True)
            script.write_text(java if isinstance(java, str) else f"#!/bin/sh\necho '{told}' >&2")
            script.chmod(0o755)
        return homes

    return install


@pytest.mark.parametrize(
    ("javas", "chosen"),
    [
        ({"private": 21, "home": 11, "path": 1.8}, "private"),
        ({"private": 21, "path": 11}, "private"),
        ({"home": 17, "path": 21}, "home"),
        ({"home": 11, "path": 17}, "path"),
        ({"path": 25}, "path"),
        ({"private": "built for another CPU", "home": 17}, "home"),
        ({"spark": "4.1.1", "home": 25, "path": 21}, "path"),
    ],
)
def test_the_first_java_that_suits_spark_is_chosen(install, javas, chosen):
    homes = install(**javas)
    assert machine.java_home() == homes[chosen]


@pytest.mark.parametrize(
    ("javas", "message"),
    [
        ({}, "there is none in JAVA_HOME or on the PATH"),
        ({"home": 11, "path": "#!/bin/sh\nexit 1"}, "home/bin/java is version 11 and .*java does not run"),
        ({"spark": "4.1.0", "home": 25}, "Java 17 or 21, but .* is version 25"),
    ],
)
def test_each_java_that_was_passed_over_is_named(install, javas, message):
    install(**javas)
    with pytest.raises(UserError, match=rf"{message}\. Run `homonymlab setup`"):
        machine.java_home()


def test_a_java_short_of_memory_is_not_called_broken(install):
    install(home="#!/bin/sh\necho Could not allocate compressed class space: 1073741824 bytes; exit 1")
    with pytest.raises(OutOfMemory):
        machine.java_home()
