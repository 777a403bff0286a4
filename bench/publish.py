"""Writes the manual's benchmarks page from a run: `python -m bench.publish RESULTS`."""

from pathlib import Path

import click

from bench import machine, render
from bench.results import Results


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("results", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--docs",
    type=click.Path(file_okay=False, path_type=Path),
    default=machine.ROOT / "docs",
    help="The folder to write to.  [default: the checkout's docs]",
)
def main(results: Path, docs: Path) -> None:
    """Write benchmarks.md and plots/ from RESULTS, a run's results.json. Nothing is measured."""
    try:
        run = Results.read(results)
    except ValueError as error:
        raise click.ClickException(str(error)) from error
    docs.mkdir(parents=True, exist_ok=True)
    click.echo(render.write_docs(run, docs))


if __name__ == "__main__":
    main()
