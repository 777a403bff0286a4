"""What a result depends on besides the data: hardware, versions and commit."""

import platform
import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import joblib
import psutil
import threadpoolctl

import pydr
from bench.case import Json

ROOT = Path(__file__).parent.parent
PEER_PACKAGES = ("numpy", "scipy", "scikit-learn", "faiss-cpu", "lightgbm", "lleaves", "llvmlite")


def _output(*command: str) -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    return ""


def _versions(packages: Iterable[str]) -> dict[str, str]:
    found = {}
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def peer_versions() -> dict[str, str]:
    return _versions(PEER_PACKAGES)


def processor() -> str:
    if named := re.search(r"Model name:\s*(.+)", _output("lscpu")):
        return named[1]
    return _output("sysctl", "-n", "machdep.cpu.brand_string").strip() or platform.machine()


def cores() -> int:
    return int(joblib.cpu_count())


def memory() -> int:
    return int(psutil.virtual_memory().total)


def commit() -> str:
    """The checkout's commit, with "-dirty" if the code that is measured has changed since."""
    head = _output("git", "rev-parse", "--short", "HEAD").strip() or "unknown"
    changed = _output("git", "status", "--porcelain", "--", "bench", "cpp", "pydr")
    return f"{head}-dirty" if changed else head


def describe() -> Json:
    libraries = threadpoolctl.threadpool_info()
    return {
        "processor": processor(),
        "cores": cores(),
        "memory": memory(),
        "system": f"{platform.system()} {platform.machine()}",
        "kernel": pydr.kernel(),
        "blas": sorted({lib["architecture"] for lib in libraries if lib.get("architecture")}),
        "compiler": _output("c++", "--version").partition("\n")[0],
        "versions": {
            "pydr": pydr.__version__,
            "Python": platform.python_version(),
            **_versions([*PEER_PACKAGES, "aeon", "duckdb", "memray", "psutil"]),
        },
    }
