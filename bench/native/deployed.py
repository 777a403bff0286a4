"""Models as they are deployed: compiled to classify one row a call, or linked for a Cortex-M4."""

import ctypes
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import joblib
import numpy as np

import pydr
from bench import machine
from bench.case import Absent, Json, Settings
from bench.datasets.split import Array
from bench.native import build
from bench.timing import Job, call

ARM_FLAGS = (
    *("-std=c99", "-Os", "-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"),
    *("-nostartfiles", "-Wl,--gc-sections,--entry=classify", "-fstack-usage"),
)


def _library(settings: Settings, flags: list[str], inputs: list[Path]) -> Path:
    source = Path(__file__).with_name("one_row.cpp")
    key = joblib.hash((machine.processor(), [path.read_bytes() for path in [source, *inputs]]))
    library = settings.cache.resolve() / f"one-row-{key}.so"
    if not library.exists():
        if not shutil.which("c++"):
            raise Absent("a C++ compiler, as c++")
        partial = library.with_suffix(".part")
        # Exported code has no choice of kernels, so the compiler may use all that this CPU has.
        command = ["c++", *build.FLAGS, "-march=native", *flags, str(source), "-o", str(partial)]
        subprocess.run(command, check=True)
        partial.replace(library)
    return library


def _job(library: Path, model_file: Path, X: Array, expected: Array) -> Job:
    code, found = ctypes.CDLL(str(library)), np.empty(len(X), np.intc)
    code.bench_prepare(bytes(model_file), X.ctypes, *map(ctypes.c_size_t, X.shape))
    code.bench_classify(found.ctypes)
    if not np.array_equal(found, expected):
        raise RuntimeError(f"{library.name} does not predict as its model does")
    return call(lambda: code.bench_classify(found.ctypes), len(X))


def one_row_jobs(settings: Settings, ours: Any, catboost: Any, X: Array) -> dict[str, Job]:
    """For models of two classes."""
    include = Path(pydr.get_include())
    headers = sorted(path for path in include.rglob("*") if path.is_file())
    our_classes, its_classes = (m.predict_proba(X).argmax(axis=1) for m in (ours, catboost))
    with tempfile.TemporaryDirectory(dir=settings.cache) as folder:
        saved, header, trees = (Path(folder) / name for name in ("m.pydr", "m.h", "m.cpp"))
        ours.save(saved, predict_only=True)
        ours.export_c(header)
        catboost.save_model(str(trees), format="cpp")
        contenders = {
            "C++": (["-I", str(include)], headers, our_classes),
            "Exported C": (["-DBENCH_EXPORTED", "-include", str(header)], [header], our_classes),
            "CatBoost": (["-DBENCH_CATBOOST", "-include", str(trees)], [trees], its_classes),
        }
        return {
            name: _job(_library(settings, flags, inputs), saved, X, classes)
            for name, (flags, inputs, classes) in contenders.items()
        }


def cortex_m4(settings: Settings, model: Any) -> Json:
    """The bytes of a whole program that calls `model_predict`, with the compiler's arithmetic."""
    if not shutil.which("arm-none-eabi-gcc"):
        raise Absent("a compiler for Arm, as arm-none-eabi-gcc")
    with tempfile.TemporaryDirectory(dir=settings.cache) as name:
        folder = Path(name)
        model.export_c(folder / "model.h")
        (folder / "main.c").write_text(
            '#include "model.h"\n'
            "int classify(const double *n, const char *const *t) { return model_predict(n, t); }\n"
        )
        subprocess.run(["arm-none-eabi-gcc", *ARM_FLAGS, "main.c"], cwd=folder, check=True)
        sizes = subprocess.check_output(["arm-none-eabi-size", "a.out"], cwd=folder, text=True)
        text, data, zeroed = map(int, sizes.splitlines()[1].split()[:3])
        # No function is recursive, so the sum of all frames bounds the stack.
        frames = next(folder.glob("*.su")).read_text().splitlines()
        stack = sum(int(line.split("\t")[1]) for line in frames)
    return {"flash": text + data, "ram": data + zeroed + stack}
