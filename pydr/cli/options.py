"""Arguments and options that several commands share."""

import codecs
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from pydr.cli.data.schema import Choice
    from pydr.tables import ReadOptions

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
    type=click.Choice(["ensemble", "series", "dr", "dr-w"], case_sensitive=False),
    help="ensemble (the default) suits any table, and series signals whose patterns move; "
    "dr and dr-w are the thesis's exact methods.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of text.")
plot_option = click.option(
    "--plot", type=OUTPUT, metavar="FILE", help="Also draw a .png, .svg or .pdf file."
)

#: What to say after a message of `pydr.tables` that names one of its settings.
ADVICE = {
    "header": "Give --header if the first row names the columns, and --no-header if it is data.",
    "delimiter": "If any run of spaces and tabs separates the cells, give --delimiter space.",
    "decimal": "Say which is the decimal mark, with --decimal point or --decimal comma.",
    "encoding": "--encoding names the file's own, such as cp1250, shift_jis or utf-16-le.",
    "quotes": "--no-quotes takes quotes for ordinary characters, and --quotes trusts closed ones.",
    "series": "A model of --method series reads it, when it is not given after a table.",
    "sheet": "--sheet names the one to read.",
}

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
        "--quotes/--no-quotes",
        default=None,
        help="Whether double quotes enclose cells. Default: they do, unless they swallow rows.",
    ),
    click.option(
        "--encoding",
        metavar="CODEC",
        help="Of text files: any of Python's. Default: Unicode, or else Windows-1252.",
    ),
    click.option("--sheet", metavar="NAME", help="Of a workbook. Default: the first."),
]


def table_options(command: Command) -> Command:
    """The command takes these as ``**table`` and hands them to `reading`."""
    for option in reversed(_TABLE_OPTIONS):
        command = option(command)
    return command


def reading(table: dict[str, Any]) -> tuple["ReadOptions", "Choice"]:
    from pydr.cli.data.schema import Choice
    from pydr.tables import ReadOptions

    delimiter = _NAMED_DELIMITERS.get(table["delimiter"], table["delimiter"])
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise click.BadParameter("give one character, tab or space.", param_hint="--delimiter")
    options = ReadOptions(
        delimiter,
        _DECIMAL_MARKS.get(table["decimal"]),
        table["header"],
        table["encoding"] and _codec(table["encoding"]),
        table["quotes"],
        table["sheet"],
    )
    return options, Choice(table["target"], table["drop"])


def _codec(name: str) -> str:
    try:
        "".encode(name)  # Unlike a look-up, this refuses codecs that are not for text.
    except (LookupError, UnicodeError):
        raise click.BadParameter(
            f"Python has no text encoding {name!r}. Give one such as utf-8, cp1250 or shift_jis.",
            param_hint="--encoding",
        ) from None
    return codecs.lookup(name).name
