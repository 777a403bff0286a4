import os
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from pydr._wording import counted
from pydr.cli import options
from pydr.cli.console import log
from pydr.cli.outputs import check_model_output, save_model, version_of

if TYPE_CHECKING:
    from pydr.cli.models import Model


@click.command()
@options.data_argument
@options.model_output_option
@click.option("--update", is_flag=True, help="Continue the model that -o names.")
@click.option(
    "--predict-only", is_flag=True, help="Write a smaller model that cannot be continued."
)
@options.learning_options
@options.table_options
def train(data: tuple[str, ...], output: str, update: bool, **given: Any) -> None:
    """Learn a model from tables with a class column.

    Columns may hold numbers, categories and dates.

    DATA is delimited text, a workbook, Parquet, .npy, .npz, ARFF or LIBSVM, also compressed, or -
    for standard input. It may be larger than memory, and sorted by class. --method series
    takes each row as a series, and also reads .ts files and arrays of series by channels by time.
    """
    from pydr.cli.data.readers import labelled_reader
    from pydr.cli.learning import learn

    check_model_output(output, data)
    version = version_of(output) if update else None
    with ExitStack() as scratch:
        if update:
            model = _model_to_continue(output, given["method"], given["jobs"])
            _continue(model, data, given, scratch)
        else:
            settings = options.settings(given)
            reader = labelled_reader(settings.method)
            rows = reader(scratch, data, *options.reading(given), settings.method)
            model = learn(settings, rows, scratch)
    log.info("The %s model has learnt %s.", model.method, counted(model.core.rows(), "row"))
    save_model(model, output, version, given["predict_only"])


def _continue(
    model: "Model", data: tuple[str, ...], given: dict[str, Any], scratch: ExitStack
) -> None:
    from pydr import _core
    from pydr.cli.data.labelled import LabelledRows
    from pydr.cli.data.schema import Schema
    from pydr.cli.learning import learn_more

    settings = options.settings(given, model.method)
    if model.method == "ensemble":
        own = model.core.options()
        changed = [name for name in ("views", "seed") if given[name] != getattr(own, name)]
        options.refuse(given, changed, "A model keeps its {}. Leave out that, or --update.")
        if settings.is_balanced:
            model.core.set_class_weights(_core.ClassWeights(True, {}))
    read, choice = options.reading(given)
    choice = replace(choice, weight=choice.weight or Schema.of_model(model).weight_column)
    learn_more(model, LabelledRows(scratch, data, read, choice, model.method, model), scratch)


def _model_to_continue(path: str, method: str | None, jobs: int | None) -> "Model":
    from pydr.cli.models import load_model

    if not os.path.exists(path):
        raise click.ClickException(
            f"There is no model {path} to continue. Leave out --update to start one."
        )
    model = load_model(path, jobs)
    if model.method == "series":
        raise click.ClickException(
            f"{path} is a series model, which cannot be continued. Train it anew on all the files."
        )
    if method not in (None, model.method):
        raise click.ClickException(
            f"{path} uses the method {model.method}, not {method}. Leave out --method to "
            "continue it, or --update to replace it."
        )
    return model
