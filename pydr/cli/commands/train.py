import os
from contextlib import ExitStack
from typing import Any

import click

from pydr._wording import counted
from pydr.cli import options
from pydr.cli.console import log
from pydr.cli.models import is_series, load_model, method_of, new_model
from pydr.cli.outputs import check_model_output, save_model, version_of


@click.command()
@options.data_argument
@options.model_output_option
@options.method_option
@click.option("--update", is_flag=True, help="Continue the model that -o names.")
@options.table_options
def train(
    data: tuple[str, ...], output: str, method: str | None, update: bool, **table: Any
) -> None:
    """Learn a model from tables with a class column.

    DATA is delimited text, a workbook, Parquet, .npy, .npz, ARFF or LIBSVM, also compressed, or -
    for standard input. It may be larger than memory, and sorted by class. --method series
    takes each row as a series, and also reads .ts files and arrays of series by channels by time.
    """
    from pydr.cli.data.readers import labelled_reader
    from pydr.cli.learning import learn

    check_model_output(output, data)
    version = version_of(output) if update else None
    model = _model_to_continue(output, method) if update else new_model(method)
    with ExitStack() as scratch:
        rows = labelled_reader(model)(
            scratch, data, *options.reading(table), model if update else None
        )
        learn(model, rows, scratch, update)
    log.info("The %s model has learnt %s.", method_of(model), counted(model.n_samples_seen_, "row"))
    save_model(model, output, version)


def _model_to_continue(path: str, method: str | None) -> Any:
    if not os.path.exists(path):
        raise click.ClickException(
            f"There is no model {path} to continue. Leave out --update to start one."
        )
    model = load_model(path)
    if is_series(model):
        raise click.ClickException(
            f"{path} is a series model, which cannot be continued. Train it anew on all the files."
        )
    if method not in (None, method_of(model)):
        raise click.ClickException(
            f"{path} uses the method {method_of(model)}, not {method}. Leave out --method to "
            "continue it, or --update to replace it."
        )
    return model
