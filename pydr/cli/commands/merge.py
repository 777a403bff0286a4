from typing import Any

import click

from pydr.cli import options
from pydr.cli.console import log
from pydr.cli.outputs import check_model_output, save_model


@click.command()
@click.argument("models", metavar="MODEL MODEL...", nargs=-1, required=True, type=options.MODEL)
@options.model_output_option
def merge(models: tuple[str, ...], output: str) -> None:
    """Join dr or dr-w models, as if one had learnt all their rows."""
    if len(models) < 2:
        raise click.UsageError("Give at least two models to merge.")
    from pydr._labels import common_type

    check_model_output(output, models)
    merged = _load_exact(models[0])
    for path in models[1:]:
        other = _load_exact(path)
        try:
            _check_columns(merged, other)
            _check_labels(merged, other)
            label_type = common_type(merged.core.classes().type, other.core.classes().type)
            merged.core.merge(other.core, label_type, merged.threads)
        except ValueError as error:
            raise ValueError(f"Cannot merge {path} into {models[0]}. {error}") from error
        if other.method != merged.method:
            log.info("%s has another weighting; the result takes that of %s.", path, models[0])
    log.info("The merged model has learnt %s rows.", f"{merged.core.rows():,}")
    save_model(merged, output)


def _load_exact(path: str) -> Any:
    from pydr.cli.models import load_model

    model = load_model(path)
    if model.method == "series":
        raise click.ClickException(f"{path} is a series model. Train one on all the files instead.")
    if model.method == "ensemble":
        raise click.ClickException(
            f"{path} is an ensemble, and ensembles cannot be merged. Train the parts with "
            "--method dr, or continue one ensemble with train --update."
        )
    return model


def _check_columns(merged: Any, other: Any) -> None:
    """The models compare their features' names. The other columns are left to compare."""
    from pydr.cli.data.schema import Schema

    ours, theirs = Schema.of_model(merged), Schema.of_model(other)
    if ours.target_name and theirs.target_name:
        if ours.target_name.casefold() != theirs.target_name.casefold():
            raise ValueError(
                f"One predicts {theirs.target_name!r} and the other {ours.target_name!r}. "
                "Train both with the same --target."
            )
    elif (
        not (ours.feature_names or theirs.feature_names)
        and ours.width == theirs.width
        and ours.selection != theirs.selection
    ):
        raise ValueError(
            "They took different columns of files without a header. "
            "Train both with the same --target and --drop."
        )


def _check_labels(merged: Any, other: Any) -> None:
    """Text labels keep their spelling, so 1 and 1.0 would become two classes."""
    from pydr.tables.cells import identity

    ours = set(map(str, merged.classes.tolist()))
    spelling = {identity(label): label for label in ours}
    for label in map(str, other.classes.tolist() if other.classes.dtype.kind in "OU" else ()):
        if label not in ours and identity(label) in spelling:
            raise ValueError(
                f"They spell one class as {label!r} and as {spelling[identity(label)]!r}. "
                "Teach one of them the other's rows with train --update."
            )
