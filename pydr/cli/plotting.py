"""The --plot option."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pydr.cli.console import log
from pydr.cli.outputs import check_output, refuse_to_replace_data, writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SIGNATURES = {"png": b"\x89PNG", "svg": b"<svg", "pdf": b"%PDF"}


def check_plot(plot: str | None, inputs: Iterable[str]) -> None:
    """Refuse before the work, not after it."""
    if plot is None:
        return
    check_output(plot, inputs)
    if _format(plot) not in _SIGNATURES:
        raise click.ClickException(f"Cannot draw {plot}: end its name in .png, .svg or .pdf.")
    refuse_to_replace_data(
        plot, "the plot", lambda start: _SIGNATURES[_format(plot)] in start[:999]
    )
    if find_spec("matplotlib") is None:
        raise click.ClickException(
            "--plot needs Matplotlib. Install pydr with its [plot] extra, or run: "
            "pip install matplotlib"
        )


def save_plot(figure: "Figure", plot: str) -> None:
    with writing(plot) as file:
        figure.savefig(file, format=_format(plot), dpi=150)
    log.info("Wrote %s.", plot)


def _format(plot: str) -> str:
    return Path(plot).suffix[1:].lower()
