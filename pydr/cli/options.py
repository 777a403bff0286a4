"""Arguments and options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from pydr.tables.schema import Choice
    from pydr.tables.table import ReadOptions

Command = TypeVar("Command", bound=Callable[..., Any])

DATA = click.Path(exists=True, dir_okay=False, allow_dash=True)
MODEL = click.Path(exists=True, dir_okay=False)
OUTPUT = click.Path(dir_okay=False, readable=False)

_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " "}
_DECIMAL_MARKS = {"point": ".", "comma": ","}

data_argument = click.argument("data", nargs=-1, required=True, type=DATA)
model_output_option = click.option(
    "-o", "--output", required=True, type=OUTPUT, metavar="MODEL", help="The model file to write."
)
method_option = click.option(
    "--method",
    type=click.Choice(["ensemble", "dr", "dr-w"], case_sensitive=False),
    help="ensemble (the default) suits any table; dr and dr-w are the thesis's exact methods.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of text.")
plot_option = click.option(
    "--plot", type=OUTPUT, metavar="FILE", help="Also draw a .png, .svg or .pdf file."
)

_TABLE_OPTIONS = [
    click.option(
        "--target",
        metavar="COLUMN",
        help="The class column, by name or by position from 1. Default: the model's, or the last.",
    ),
    click.option("--drop", multiple=True, metavar="COLUMN", help="Leave a column out. Repeatable."),
    click.option("--delimiter", metavar="MARK", help="A character, tab or space. Default: found."),
    click.option(
        "--decimal",
        type=click.Choice(list(_DECIMAL_MARKS), case_sensitive=False),
        help="The decimal mark. Default: found.",
    ),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether a row names the columns. Default: found.",
    ),
    click.option(
        "--encoding",
        type=click.Choice(["utf-8", "utf-16", "latin-1"], case_sensitive=False),
        default="utf-8",
        help="Of text files. Default: utf-8.",
    ),
]


def table_options(command: Command) -> Command:
    """The command takes these as ``**table`` and hands them to `reading`."""
    for option in reversed(_TABLE_OPTIONS):
        command = option(command)
    return command


def reading(table: dict[str, Any]) -> tuple["ReadOptions", "Choice"]:
    from pydr.tables.schema import Choice
    from pydr.tables.table import ReadOptions

    delimiter = _NAMED_DELIMITERS.get(table["delimiter"], table["delimiter"])
    if delimiter is not None and len(delimiter) != 1:
        raise click.BadParameter("give one character, tab or space.", param_hint="--delimiter")
    decimal = _DECIMAL_MARKS.get(table["decimal"])
    options = ReadOptions(delimiter, decimal, table["header"], table["encoding"])
    return options, Choice(table["target"], table["drop"])
