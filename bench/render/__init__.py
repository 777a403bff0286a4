"""The report, drawn from results.json alone."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.markdown import Markdown

from bench.case import matches
from bench.render import (
    claims,
    curves,
    operations,
    page,
    setup,
    signals,
    space,
    speed,
    tables,
    thesis,
    timegrid,
    verdicts,
)
from bench.render.blocks import Block, Section, Table
from bench.render.setup import outcome
from bench.results import Results

__all__ = ["outcome", "show", "write_docs", "write_report"]

SUMMARIES = (
    Section("The thesis's claims", ("time", "space/digits-*"), claims.blocks),
    Section("Targets", ("dr", "ensemble", "csv", "operations", "signals"), verdicts.blocks),
)
DETAILS = (
    Section("Accuracy against time", tuple(speed.RACES), speed.blocks),
    Section("Space", ("space",), space.blocks),
    Section("Time", ("time",), timegrid.blocks),
    Section("The three stages", ("stages",), timegrid.stages),
    Section("Accuracy by the thesis's protocol", ("thesis",), thesis.blocks),
    Section("Learning curves", ("curves",), curves.blocks),
    Section("Accuracy beside today's peers", ("tables", "series"), tables.blocks),
    Section("Series beside MiniRocket", ("signals/sets",), signals.blocks),
    Section("Operations", ("operations", "commands"), operations.blocks),
)
METHOD = Section("Method", ("*",), setup.blocks)
BY_CLASS = Section("Accuracy by class", ("thesis",), thesis.by_class)


def _blocks(results: Results, sections: Sequence[Section]) -> list[Block]:
    blocks = list(setup.opening(results))
    for section in sections:
        if section is METHOD or results.under(*section.cases):
            blocks += [f"## {section.heading}", *section.blocks(results)]
    return blocks


def write_report(results: Results, folder: Path) -> Path:
    """Write report.md, its plots and report.html, and return the last one's path."""
    source, html = folder / "report.md", folder / "report.html"
    page.write_markdown(_blocks(results, [*SUMMARIES, *DETAILS, METHOD, BY_CLASS]), source)
    page.write_html(source, html)
    return html


def write_docs(results: Results, folder: Path) -> Path:
    """Write the manual's benchmarks.md and its plots: the report without its appendix."""
    blocks = _blocks(results, [*SUMMARIES, *DETAILS, METHOD])
    blocks.append(
        "`python -m bench.publish` writes this page from a run's `results.json`. "
        "[report.md](report.md) tells how to make a run, and credits the data."
    )
    path = folder / "benchmarks.md"
    page.write_markdown(blocks, path)
    return path


def show(results: Results, names: Sequence[str]) -> None:
    """Print the tables that the named cases bear on, with their targets last."""
    measured = [name for name in names if name in results]
    blocks = [
        block
        for section in DETAILS
        if any(matches(name, *section.cases) for name in measured)
        for block in section.blocks(results)
    ]
    console = Console()
    if not console.is_terminal:
        console.width = 200
    for block in [*blocks, *verdicts.tables(results, names)]:
        if isinstance(block, Table) and block.rows:
            console.print(Markdown(block.markdown()))
