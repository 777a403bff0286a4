import os
import re
import subprocess
import sys
from pathlib import Path


def test_the_manuals_commands_run(request):
    manual = (request.config.rootpath / "docs" / "cli.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", manual, re.S))
    assert {"train", "predict", "evaluate", "inspect", "merge"} <= set(script.split())
    functions = 'python() { "$PYTHON" "$@"; }; pydr() { python -m pydr "$@"; }\n'
    environment = os.environ | {"PYTHON": sys.executable}
    subprocess.run(
        ["bash", "-eo", "pipefail", "-c", functions + script], check=True, env=environment
    )
    assert Path("predictions.csv").read_text().startswith("id,prediction,proba_")
