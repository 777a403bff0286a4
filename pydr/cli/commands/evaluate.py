from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import click

from pydr.cli import options
from pydr.cli.console import print_json
from pydr.cli.models import load_model, new_model
from pydr.cli.outputs import STANDARD
from pydr.cli.plotting import check_plot, save_plot


@click.command()
@options.data_argument
@click.option(
    "--test",
    multiple=True,
    type=options.DATA,
    metavar="FILE",
    help="Train on DATA and test on FILE. Repeatable.",
)
@click.option(
    "--cv", type=click.IntRange(min=2), metavar="K", help="Stratified K-fold cross-validation."
)
@click.option("--loo", is_flag=True, help="Leave one out: one pass for dr and dr-w, else refits.")
@click.option(
    "--model", "model_file", type=options.MODEL, metavar="MODEL", help="Test a saved model on DATA."
)
@options.method_option
@options.json_option
@options.plot_option
@options.table_options
def evaluate(
    data: tuple[str, ...],
    test: tuple[str, ...],
    cv: int | None,
    loo: bool,
    model_file: str | None,
    method: str | None,
    as_json: bool,
    plot: str | None,
    **table: Any,
) -> None:
    """Measure accuracy on rows that the model has not learnt.

    Give one of --test, --cv, --loo and --model.
    """
    if sum(map(bool, (test, cv, loo, model_file))) != 1:
        raise click.UsageError("Give exactly one of --test FILE, --cv K, --loo and --model MODEL.")
    if model_file and method:
        raise click.UsageError("A saved model has its own method. Leave out --method.")
    if [*data, *test].count(STANDARD) > 1:
        raise click.UsageError("Standard input can be read only once. Give the other as a file.")
    check_plot(plot, [*data, *test, *filter(None, [model_file])])

    from pydr.cli.data.readers import labelled_reader
    from pydr.cli.data.schema import Choice
    from pydr.cli.evaluation import figures, protocols, text
    from pydr.cli.learning import learn

    read, choice = options.reading(table)
    model = load_model(model_file) if model_file else new_model(method)
    reader = labelled_reader(model)
    with ExitStack() as scratch:
        if cv or loo:
            rows = reader(scratch, data, read, choice)
            tally = protocols.folds(model, rows, cv) if cv else protocols.leave_one_out(model, rows)
        else:
            if test:
                learn(model, reader(scratch, data, read, choice), scratch)
                choice = Choice()  # The model now knows its columns.
            rows = reader(scratch, test or data, replace(read, part="test"), choice, model)
            tally = protocols.held_out(model, rows)

    report = figures.report(tally)
    if plot:
        from pydr.cli.evaluation.plot import report_figure

        save_plot(report_figure(report), plot)
    if as_json:
        print_json(report)
    else:
        text.print_report(report)
