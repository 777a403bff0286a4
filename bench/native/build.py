"""Compiles the C++ driver against the installed headers, once for each state of the sources."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pydr
from bench.case import Absent, Settings

FLAGS = (
    *("-std=c++17", "-O3", "-ffp-contract=off", "-pthread"),  # As the extension is built.
    *("-shared", "-fPIC", "-fvisibility=hidden"),
)


def driver(settings: Settings) -> Path:
    here, include = Path(__file__).parent, Path(pydr.get_include())
    sources = sorted(path for path in [*here.glob("*pp"), *include.rglob("*")] if path.is_file())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    library = settings.cache.resolve() / f"driver-{digest[:16]}.so"
    if library.exists():
        return library
    if not shutil.which("c++"):
        raise Absent("a C++ compiler, as c++")
    partial = library.with_suffix(".part")
    command = ["c++", *FLAGS, "-I", str(include), str(here / "driver.cpp"), "-o", str(partial)]
    compiled = subprocess.run(command, capture_output=True, text=True, check=False)
    if compiled.returncode:
        raise RuntimeError(f"the C++ driver does not compile\n{compiled.stderr}")
    return partial.replace(library)
