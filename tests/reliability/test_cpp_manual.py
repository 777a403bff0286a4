"""The manual's C++ is the code that CTest runs."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_manual_quotes_the_examples():
    quoted = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/cpp.md").read_text(), re.DOTALL)
    examples = [path.read_text() for path in (ROOT / "cpp/examples").glob("*.cpp")]
    assert sorted(quoted) == sorted(examples)
