"""What this machine, or this job's share of it, offers to an embedded Spark."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil

from conf.errors import UserError

JAVA_VERSIONS = ("17", "21", "25")
INSTALLED = Path(sys.prefix, "share", "homonymlab")  # by `homonymlab setup`
PRIVATE_JAVA = INSTALLED / "java"
GB = 2**30


def java_home() -> Path:
    """The Java that Spark will run: our private one, or else JAVA_HOME's, or else the one on the PATH."""
    private = PRIVATE_JAVA / "lib" / "jvm"
    home = private if (private / "bin" / "java").exists() else os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=f"{home}/bin" if home else None)
    found = f"JAVA_HOME={home} has none" if home else "there is none on the PATH"
    if java:
        shown = subprocess.run(
            [java, "-XshowSettings:properties", "-version"], capture_output=True, text=True
        )
        properties = dict(re.findall(r"(\S+) = (.*)", shown.stderr))
        release = properties.get("java.specification.version")
        if release in JAVA_VERSIONS:
            return Path(properties["java.home"])
        found = f"{java} is version {release}" if release else f"{java} does not run"
    raise UserError(f"Spark needs Java 17, 21 or 25, and {found}. Run `homonymlab setup` to install one.")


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
