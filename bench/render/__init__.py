"""The report, drawn from results.json alone."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.markdown import Markdown

from bench.case import matches
from bench.render import (
    claims,
    curves,
    inputs,
    operations,
    page,
    setup,
    signals,
    space,
    speed,
    streams,
    summary,
    tables,
    thesis,
    timegrid,
    verdicts,
)
from bench.render.blocks import Block, Section, Table
from bench.render.setup import outcome
from bench.results import Results

__all__ = ["outcome", "show", "write_docs", "write_report"]

_HEADLINE = ("tables", "mixed", "signals/sets", "streams")
SUMMARY = Section("Beside the peers", _HEADLINE, summary.blocks)
PEERS = (
    Section("Accuracy against time", ("table/speed",), speed.own_table),
    Section("Numeric tables", ("tables",), tables.numeric),
    Section("Mixed tables", ("mixed",), tables.mixed),
    Section("Series", ("signals/sets",), signals.blocks),
    Section("Streams", ("streams",), streams.blocks),
    Section("Digits beside an MLP", ("ensemble/digits/speed",), speed.beside_the_mlp),
)
TARGETS = Section(
    "Targets", (*_HEADLINE, "deploying", "dr", "ensemble", "csv", "operations"), verdicts.blocks
)
OPERATIONS = (
    Section("Operations on numbers", ("operations", "commands"), operations.blocks),
    Section("Operations on frames, sparse rows and series", ("inputs",), inputs.blocks),
)
CLAIMS = Section("The thesis's claims", ("time", "space/digits-*"), claims.blocks)
THESIS = (
    Section("Beside nearest neighbours", ("dr/classify",), speed.beside_neighbours),
    Section("Accuracy by the thesis's protocol", ("thesis",), thesis.blocks),
    Section("Learning curves", ("curves",), curves.blocks),
    Section("Space", ("space",), space.blocks),
    Section("Time", ("time",), timegrid.blocks),
    Section("The three stages", ("stages",), timegrid.stages),
)
METHOD = Section("Method", ("*",), setup.blocks)
BY_CLASS = Section("Accuracy by class", ("thesis",), thesis.by_class)


def _blocks(results: Results, *sections: Section) -> list[Block]:
    blocks: list[Block] = []
    for section in sections:
        if section is METHOD or results.under(*section.cases):
            blocks += [f"## {section.heading}", *section.blocks(results)]
    return blocks


def write_report(results: Results, folder: Path) -> Path:
    """Write report.md, its plots and report.html, and return the last one's path."""
    source, html = folder / "report.md", folder / "report.html"
    sections = SUMMARY, *PEERS, TARGETS, *OPERATIONS, CLAIMS, *THESIS, METHOD, BY_CLASS
    blocks = ["# Benchmarks", *setup.warnings(results), *_blocks(results, *sections)]
    page.write_markdown(blocks, source)
    page.write_html(source, html)
    return html


def write_docs(results: Results, folder: Path) -> list[Path]:
    """Write the manual's two pages of figures and their plots, in place of all before."""
    origin = (
        "`python -m bench.publish` writes this page from a run's `results.json`. "
        "[report.md](report.md) tells how to make a run, and credits the data."
    )
    pages: dict[Path, list[Block]] = {
        folder / "benchmarks.md": [
            "# Benchmarks",
            *setup.warnings(results),
            *_blocks(results, SUMMARY),
            "[The thesis, reproduced](thesis.md) has the figures of `DRClassifier`.",
            *_blocks(results, *PEERS, TARGETS, *OPERATIONS, METHOD),
        ],
        folder / "thesis.md": [
            "# The thesis, reproduced",
            "The experiments of chapter 4 of Ivan Drljepan's thesis *Classification with "
            "distributed representation* (University of Ljubljana, 2013). "
            + setup.terms(results)
            + " [Benchmarks](benchmarks.md#method) has the machine, the method of timing, and "
            "what was not run.",
            *setup.warnings(results),
            *_blocks(results, CLAIMS, *THESIS),
        ],
    }
    for plot in folder.glob("plots/*.svg"):
        plot.unlink()
    for path, blocks in pages.items():
        page.write_markdown([*blocks, origin], path)
    return list(pages)


def show(results: Results, names: Sequence[str]) -> None:
    """Print the tables that the named cases bear on, with their targets last."""
    measured = [name for name in names if name in results]
    blocks = [
        block
        for section in (*PEERS, *OPERATIONS, *THESIS)
        if any(matches(name, *section.cases) for name in measured)
        for block in section.blocks(results)
    ]
    console = Console()
    if not console.is_terminal:
        console.width = 200
    for block in [*blocks, *verdicts.tables(results, names)]:
        if isinstance(block, Table) and block.rows:
            console.print(Markdown(block.markdown()))
