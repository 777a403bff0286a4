import sys
from contextlib import ExitStack
from typing import Any

import click

from pydr._wording import counted
from pydr.cli import options
from pydr.cli.console import log, progress
from pydr.cli.models import naming_the_file
from pydr.cli.outputs import STANDARD, check_output, check_predictions_output, writing

_PROBABILITIES_AT_ONCE = 1 << 20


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
    from pydr.cli.predictions_csv import PredictionWriter
    from pydr.cli.predictor import Predictor

    check_output(output, [model_file, *data])
    with naming_the_file(model_file):
        model = Predictor(model_file)
    check_predictions_output(output, model.n_features_in_, len(keep))
    # A bar would tangle with predictions on the same terminal, piped through `head` or not.
    shown = output != STANDARD or (sys.stdout.seekable() and not sys.stdout.isatty())
    n_rows = 0
    with ExitStack() as scratch:
        rows = unlabelled_reader(model)(scratch, data, *options.reading(table), model, keep)
        with writing(output) as file, progress("Classifying", shown=shown) as advance:
            writer = PredictionWriter(file, model.classes_, rows.kept_names, proba)
            for values, kept in rows:
                if proba:
                    _write_with_probabilities(writer, model, values, kept)
                else:
                    writer.write(kept, model.class_columns(values), None)
                n_rows += len(values)
                advance(len(values))
            writer.finish()
    if output != STANDARD:
        log.info("Wrote %s to %s.", counted(n_rows, "prediction"), output)
    elif not n_rows:
        log.info("There are no rows to classify.")


def _write_with_probabilities(writer: Any, model: Any, values: Any, kept: list[Any]) -> None:
    step = max(_PROBABILITIES_AT_ONCE // len(model.classes_), 1)
    for start in range(0, len(values), step):
        part = slice(start, start + step)
        proba = model.predict_proba(values[part])
        writer.write([cells[part] for cells in kept], proba.argmax(axis=1), proba)
