from contextlib import ExitStack
from typing import Any

import click

from pydr._wording import counted
from pydr.cli import options
from pydr.cli.console import print_json
from pydr.cli.plotting import check_plot, save_plot


@click.command()
@click.argument("model_file", metavar="MODEL", type=options.MODEL)
@click.option("--explain", type=options.DATA, metavar="DATA", help="Explain a row of this table.")
@click.option(
    "--row",
    type=click.IntRange(min=1),
    metavar="R",
    help="Which row, from 1, not counting the header.",
)
@options.json_option
@options.plot_option
@options.table_options
def inspect(
    model_file: str,
    explain: str | None,
    row: int | None,
    as_json: bool,
    plot: str | None,
    **table: Any,
) -> None:
    """Describe a model, or explain its prediction for one row."""
    if (explain is None) != (row is None):
        raise click.UsageError("Give --explain DATA and --row R together.")
    check_plot(plot, filter(None, [model_file, explain]))

    from pydr.cli.data.schema import Schema
    from pydr.cli.models import load_model
    from pydr.inspection import series_text, text

    model = load_model(model_file)
    values = _read_row(model, explain, row, table) if explain and row else None
    is_series, description = model.method == "series", model.core.description()
    if description.source and not (description.feature_names or is_series):
        # The user knows these features by their place in the file.
        description.feature_names = Schema.of_model(model).feature_titles
        model.core.describe(description)
    result = model.report(values)
    if plot:
        from pydr.inspection import plots, series_plots

        draw = series_plots if is_series else plots
        save_plot(
            (draw.summary_figure if values is None else draw.explanation_figure)(result), plot
        )
    if as_json:
        print_json(result)
    else:
        say = series_text if is_series else text
        print((say.summary_text if values is None else say.explanation_text)(result))


def _read_row(model: Any, source: str, row: int, table: dict[str, Any]) -> Any:
    from pydr.cli.data.readers import unlabelled_reader

    passed = 0
    with ExitStack() as scratch:
        rows = unlabelled_reader(model.method)(scratch, [source], *options.reading(table), model)
        for values, *_ in rows:
            if row <= passed + values.shape[0]:
                rows.verify()
                return values[row - passed - 1 : row - passed]
            passed += values.shape[0]
    raise click.ClickException(
        f"--row {row} is past the end: {source} has {counted(passed, 'row')}."
    )
