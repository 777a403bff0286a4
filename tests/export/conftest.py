import ctypes
import itertools
import subprocess

import numpy as np
import pytest

STRICT = ["-pedantic", "-Wall", "-Wextra", "-Werror"]
FUSING = ["-O2", "-march=native", "-ffp-contract=fast"]


class Exported:
    """A model's header, compiled as C with the freedom to fuse products, and checked as C++."""

    def __init__(self, model, stem, flags):
        model.export_c(stem.with_suffix(".h"), "m")
        self.header = stem.with_suffix(".h").read_text(encoding="ascii")
        self.classes = len(model.classes_)
        source = stem.with_suffix(".c")
        source.write_text(
            f'#include "{stem}.h"\n'
            "typedef void (*function)(void);\n"
            "function predict = (function)m_predict, proba = (function)m_proba;\n"
            "const char *const *labels = m_labels;\n"
        )
        library = stem.with_suffix(".so")
        build = ["cc", "-std=c99", *STRICT, *FUSING, *flags, "-shared", "-fPIC", "-o", library]
        subprocess.run([*build, source, "-lm"], check=True)
        subprocess.run(["c++", "-std=c++11", *STRICT, "-fsyntax-only", source], check=True)
        self.library = ctypes.CDLL(str(library))
        function = ctypes.CFUNCTYPE(ctypes.c_int)
        self.predict, self.proba = (function.in_dll(self.library, n) for n in ("predict", "proba"))

    def labels(self):
        labels = ctypes.POINTER(ctypes.c_char_p).in_dll(self.library, "labels")
        return [label.decode() for label in labels[: self.classes]]

    def check(self, model, X, arguments):
        """`arguments` has a call's two for each row of X."""
        expected = model.predict_proba(X)
        found, places = np.zeros_like(expected), []
        for shares, (numbers, second) in zip(found, arguments, strict=True):
            numbers = np.ascontiguousarray(numbers, float)
            if isinstance(second, list):
                second = (ctypes.c_char_p * len(second))(*second)
            places.append(self.predict(numbers.ctypes, second))
            assert self.proba(numbers.ctypes, second, shares.ctypes) == places[-1]
        assert model.classes_[places].tolist() == model.predict(X).tolist()
        np.testing.assert_allclose(found, expected, rtol=1e-11)


@pytest.fixture
def export(tmp_path):
    numbers = itertools.count()
    return lambda model, *flags: Exported(model, tmp_path / f"model{next(numbers)}", flags)
