"""What a result depends on besides the data: hardware, versions and commit."""

import hashlib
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
PACKAGES = (
    *("numpy", "scipy", "scikit-learn", "pandas", "polars", "catboost", "onnxruntime", "aeon"),
    *("river", "vowpalwabbit", "faiss-cpu", "lightgbm", "duckdb", "memray", "psutil"),
)
PRODUCT = ("pydr", "cpp/include", "cpp/bindings", "cpp/cmake", "CMakeLists.txt")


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


def processor() -> str:
    if named := re.search(r"Model name:\s*(.+)", _output("lscpu")):
        return named[1]
    return _output("sysctl", "-n", "machdep.cpu.brand_string").strip() or platform.machine()


def cores() -> int:
    return int(joblib.cpu_count())


def memory() -> int:
    return int(psutil.virtual_memory().total)


def changed_code() -> list[str]:
    """The files of the product and of the harness that differ from the last commit."""
    lines = _output("git", "status", "--porcelain", "--", "bench", *PRODUCT).splitlines()
    return [line[3:] for line in lines]


def commit() -> str:
    """The checkout's commit, with "-dirty" if the code has changed since."""
    head = _output("git", "rev-parse", "--short", "HEAD").strip() or "unknown"
    return f"{head}-dirty" if changed_code() else head


def product() -> str:
    """A digest of the product's sources, which a commit to docs, tests or harness leaves alone."""
    digest = hashlib.sha256()
    for name in _output("git", "ls-files", "--", *PRODUCT).splitlines():
        if (ROOT / name).is_file():
            digest.update(name.encode() + (ROOT / name).read_bytes())
    return digest.hexdigest()[:16]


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
            **_versions(PACKAGES),
        },
    }
