"""What this machine, or this job's share of it, offers to an embedded Spark."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import psutil

from conf.errors import UserError

JAVA_VERSIONS = (17, 21, 25)
GB = 2**30


def java_home() -> Path:
    """The Java that Spark will run: JAVA_HOME's, or else the one on the PATH."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=f"{home}/bin" if home else None)
    found = f"JAVA_HOME={home} has none" if home else "there is none on the PATH"
    if java:
        command = [java, "-XshowSettings:properties", "-version"]
        properties = dict(
            re.findall(r"(\S+) = (.*)", subprocess.run(command, capture_output=True, text=True).stderr)
        )
        version = properties.get("java.specification.version")
        if version in map(str, JAVA_VERSIONS):
            return Path(properties["java.home"])
        found = f"{java} is version {version}" if version else f"{java} does not run"
    raise UserError(
        f"Spark needs Java 17, 21 or 25, and {found}: install one (conda install -c conda-forge openjdk=21) "
        "and set JAVA_HOME, or use `make run`."
    )


def allocated_cores() -> int | None:
    """The cores that Slurm gave this job. Otherwise the JVM counts them, within a container's limit."""
    cores = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE")
    return int(cores) if cores else None


def memory_bytes() -> int:
    """The least of the machine's memory, a container's limit and Slurm's allocation."""
    limits = [psutil.virtual_memory().total]
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (limit := container.read_text().strip()).isdigit():
        limits.append(int(limit))
    per_node, per_core = (int(os.environ.get(f"SLURM_MEM_PER_{unit}", 0)) * 2**20 for unit in ("NODE", "CPU"))
    limits.append(per_node or per_core * (allocated_cores() or 1))
    return int(min(limit for limit in limits if limit))


def heap_megabytes() -> int:
    """An eighth of the memory, from 1 to 8 GB. The work is done in Python, so the rest is left to it."""
    return min(max(memory_bytes() // 8, GB), 8 * GB) // 2**20
