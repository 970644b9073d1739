"""What this machine, or this job's share of it, offers to an embedded Spark."""

import locale
import os
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import psutil

from conf.errors import UserError, check_java_had_memory

INSTALLED = Path(sys.prefix, "share", "homonymlab")  # by `homonymlab setup`
PRIVATE_JAVA = INSTALLED / "java"
# Linux limits containers and jobs through nested "control groups": where they are, and which ones are ours.
GROUPS, OUR_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
GB = 2**30


def java_home() -> Path:
    """The first Java that Spark can run on: our private one, JAVA_HOME's, or the one on the PATH."""
    releases = ("17", "21") if version("pyspark").startswith("4.1.") else ("17", "21", "25")
    homes = filter(None, (PRIVATE_JAVA / "lib" / "jvm", os.environ.get("JAVA_HOME")))
    candidates = [*(shutil.which(f"{home}/bin/java") for home in homes), shutil.which("java")]
    refused = []
    for java in dict.fromkeys(filter(None, candidates)):
        properties = _properties(java)
        release = properties.get("java.specification.version")
        if release in releases:
            return Path(properties["java.home"])
        refused.append(f"{java} is version {release}" if release else f"{java} does not run")
    found = " and ".join(refused) or "there is none in JAVA_HOME or on the PATH"
    raise UserError(f"Spark needs Java {' or '.join(releases)}, but {found}. Run `homonymlab setup`.")


def _properties(java: str) -> dict[str, str]:
    no_crash_file = ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:+ErrorFileToStderr"]
    command = [java, *no_crash_file, "-Xmx32m", "-XshowSettings:properties", "-version"]
    with suppress(OSError):  # it was built for another CPU
        shown = subprocess.run(command, env=os.environ | {"LC_ALL": java_locale()}, capture_output=True)
        check_java_had_memory(os.fsdecode(shown.stdout + shown.stderr))
        return dict(re.findall(r"(\S+) = (.*)", os.fsdecode(shown.stderr)))
    return {}


def java_locale() -> str:
    """The locale in which Java spells file names as Python does. In "C", Java knows only ASCII."""
    ours = locale.setlocale(locale.LC_CTYPE)
    return "C.UTF-8" if ours in ("C", "POSIX") else ours


def allocated_cores() -> int | None:
    """The cores that Slurm gave this job. Otherwise the JVM counts them, within a container's limit."""
    cores = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE")
    return int(cores) if cores else None


def memory_bytes() -> int:
    """The least of the machine's memory, `ulimit -v`, a container's limit and Slurm's allocation."""
    limits = [psutil.virtual_memory().total, resource.getrlimit(resource.RLIMIT_AS)[0], *_group_limits()]
    per_node, per_core = (int(os.environ.get(f"SLURM_MEM_PER_{unit}", 0)) * 2**20 for unit in ("NODE", "CPU"))
    limits.append(per_node or per_core * (allocated_cores() or 1))
    return int(min(limit for limit in limits if limit > 0))


def _group_limits() -> Iterator[int]:
    """Those of our control groups and of the groups around them, in version 1's layout and in version 2's."""
    listed = OUR_GROUPS.read_text() if OUR_GROUPS.exists() else ""
    for kind, group in re.findall(r"^\d+:(memory|):/(.*)", listed, re.MULTILINE):
        for folder in (Path(group), *Path(group).parents):
            file = GROUPS / kind / folder / ("memory.limit_in_bytes" if kind else "memory.max")
            with suppress(OSError, ValueError):  # there is no such file, or it says "max"
                yield int(file.read_text())


def heap_megabytes() -> int:
    """An eighth of the memory, from 1 to 8 GB. The work is done in Python, so the rest is left to it."""
    return min(max(memory_bytes() // 8, GB), 8 * GB) // 2**20
