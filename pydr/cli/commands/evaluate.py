from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import click

from pydr.cli import options
from pydr.cli.console import print_json
from pydr.cli.outputs import STANDARD
from pydr.cli.plotting import check_plot, save_plot

_USUAL_FOLDS = 5
_FOR_NEW_MODELS = ["method", "categorical", "weight", "class_weight", "views", "seed"]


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
@click.option("--group", metavar="COLUMN", help="Keep rows that share its value in one fold.")
@click.option("--ordered", is_flag=True, help="Train on earlier rows and test on later ones.")
@options.learning_options
@options.json_option
@options.plot_option
@options.table_options
def evaluate(
    data: tuple[str, ...],
    test: tuple[str, ...],
    cv: int | None,
    loo: bool,
    model_file: str | None,
    ordered: bool,
    as_json: bool,
    plot: str | None,
    **given: Any,
) -> None:
    """Measure accuracy and probabilities on rows that the model has not learnt.

    Give one of --test, --cv, --loo and --model. --group and --ordered alone mean --cv 5.
    """
    if (given["group"] or ordered) and not (test or cv or loo or model_file):
        cv = _USUAL_FOLDS
    if sum(map(bool, (test, cv, loo, model_file))) != 1:
        raise click.UsageError("Give exactly one of --test FILE, --cv K, --loo and --model MODEL.")
    if model_file:
        options.refuse(given, _FOR_NEW_MODELS, "A saved model has learnt already. Leave out {}.")
    if ordered and (given["group"] or not cv):
        raise click.UsageError("--ordered makes folds of its own. Give it with --cv K alone.")
    if not (cv or loo):
        options.refuse(given, ["group"], "{} makes folds. Give it with --cv K or --loo.")
    settings = options.settings(given)
    if [*data, *test].count(STANDARD) > 1:
        raise click.UsageError("Standard input can be read only once. Give the other as a file.")
    check_plot(plot, [*data, *test, *filter(None, [model_file])])

    from pydr.cli.data.readers import labelled_reader
    from pydr.cli.data.schema import Choice
    from pydr.cli.evaluation import figures, protocols, ranking, text
    from pydr.cli.learning import learn
    from pydr.cli.models import load_model

    read, choice = options.reading(given)
    with ExitStack() as scratch:
        if not model_file:
            rows = labelled_reader(settings.method)(scratch, data, read, choice, settings.method)
        if cv:
            tally = protocols.folds(settings, rows, cv, ordered)
        elif loo:
            tally = protocols.leave_one_out(settings, rows)
        else:
            if model_file:
                model = load_model(model_file, settings.jobs)
            else:
                # The model then knows its columns.
                model, choice = learn(settings, rows, scratch), Choice()
            reader, read = labelled_reader(model.method), replace(read, part="test")
            rows = reader(scratch, test or data, read, choice, model.method, model)
            tally = protocols.held_out(model, rows)

    problems = ranking.one_vs_rest(tally)
    report = figures.report(tally, problems)
    if plot:
        from pydr.cli.evaluation.plot import report_figure

        save_plot(report_figure(report, problems), plot)
    if as_json:
        print_json(report)
    else:
        text.print_report(report)
