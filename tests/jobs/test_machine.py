import pytest

from conf.errors import UserError
from jobs import machine


def test_cores_and_heap_come_from_slurms_allocation(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"total": 2**40}))
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "3")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "1024")
    assert (machine.allocated_cores(), machine.memory_bytes(), machine.heap_megabytes()) == (
        3,
        3 * 2**30,
        1024,
    )


def test_a_java_that_spark_cannot_use_is_named(tmp_path, monkeypatch):
    (java := tmp_path / "bin" / "java").parent.mkdir()
    java.write_text("#!/bin/sh\necho '    java.specification.version = 11' >&2")
    java.chmod(0o755)
    monkeypatch.setattr(machine, "PRIVATE_JAVA", tmp_path / "none")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(UserError, match=r"is version 11\. Run `homonymlab setup`"):
        machine.java_home()
