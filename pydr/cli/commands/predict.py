import sys
from contextlib import ExitStack
from typing import Any

import click

from pydr._wording import counted
from pydr.cli import options
from pydr.cli.console import log, progress
from pydr.cli.outputs import STANDARD, check_output, check_predictions_output, writing


@click.command()
@click.argument("model_file", metavar="MODEL", type=options.MODEL)
@options.data_argument
@click.option(
    "-o",
    "--output",
    type=options.OUTPUT,
    default=STANDARD,
    metavar="FILE",
    help="The CSV file to write. Default: standard output.",
)
@click.option("--proba", is_flag=True, help="Add a column proba_<label> for each class.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Copy a column across. Repeatable.")
@options.jobs_option
@options.table_options
def predict(
    model_file: str,
    data: tuple[str, ...],
    output: str,
    proba: bool,
    keep: tuple[str, ...],
    **table: Any,
) -> None:
    """Classify the rows of tables, and write the predictions as CSV.

    Columns are matched by name, in any order, or by position where there is no header. The target
    and the columns dropped in training are ignored.
    """
    from pydr.cli.data.readers import unlabelled_reader
    from pydr.cli.data.schema import Schema
    from pydr.cli.models import load_model
    from pydr.cli.predictions_csv import PredictionWriter

    check_output(output, [model_file, *data])
    model = load_model(model_file, table["jobs"])
    check_predictions_output(output, Schema.of_model(model).n_features, len(keep))
    # A bar would tangle with predictions on the same terminal, piped through `head` or not.
    shown = output != STANDARD or (sys.stdout.seekable() and not sys.stdout.isatty())
    n_rows = 0
    with ExitStack() as scratch:
        rows = unlabelled_reader(model.method)(scratch, data, *options.reading(table), model, keep)
        with writing(output) as file, progress("Classifying", shown=shown) as advance:
            writer = PredictionWriter(file, model.classes, rows.kept_names, proba)
            for values, kept, _ in rows:
                if proba:
                    for part, probabilities in model.predict_proba(values):
                        writer.write(
                            [cells[part] for cells in kept], probabilities.argmax(1), probabilities
                        )
                else:
                    writer.write(kept, model.predict(values), None)
                n_rows += values.shape[0]
                advance(values.shape[0])
            writer.finish()
    if output != STANDARD:
        log.info("Wrote %s to %s.", counted(n_rows, "prediction"), output)
    elif not n_rows:
        log.info("There are no rows to classify.")
