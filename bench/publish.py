"""Writes the manual's pages of figures from a run: `python -m bench.publish RESULTS`."""

from pathlib import Path

import click

from bench import machine, render
from bench.results import Results


def _check(run: Results) -> None:
    """Published figures must be those of the committed product."""
    if changed := machine.changed_code():
        raise ValueError(f"The code has uncommitted changes ({changed[0]}). Commit them first.")
    if stale := run.not_from(machine.product()):
        raise ValueError(
            f"{len(stale)} of the cases, such as {stale[0]}, measured other code than the product "
            "has now. Repeat the run, which measures them again."
        )
    if dirty := [name for name, case in run.cases.items() if case["commit"].endswith("-dirty")]:
        raise ValueError(
            f"{len(dirty)} of the cases, such as {dirty[0]}, ran with uncommitted changes. "
            "Measure them again with --redo."
        )


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("results", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--docs",
    type=click.Path(file_okay=False, path_type=Path),
    default=machine.ROOT / "docs",
    help="The folder to write to.  [default: the checkout's docs]",
)
def main(results: Path, docs: Path) -> None:
    """Write benchmarks.md, thesis.md and plots/ from RESULTS, a run's results.json."""
    try:
        run = Results.read(results)
        _check(run)
    except ValueError as error:
        raise click.ClickException(str(error)) from error
    docs.mkdir(parents=True, exist_ok=True)
    click.echo("\n".join(map(str, render.write_docs(run, docs))))


if __name__ == "__main__":
    main()
