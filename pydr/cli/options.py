"""Arguments and options that several commands share."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass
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
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(-1, 4096),
    callback=lambda _context, _option, jobs: jobs if jobs and jobs > 0 else None,
    metavar="N",
    help="Threads. Default, or -1: one for each core.",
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
    "date_order": "Say which it is, with --date-order dmy, mdy or ymd.",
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
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
        help="For 01/02/03. Default: as the column's other cells show, or the model's.",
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


_LEARNING_OPTIONS = [
    click.option(
        "--method",
        type=click.Choice(["ensemble", "series", "dr", "dr-w"], case_sensitive=False),
        help="ensemble (the default) suits any table, and series signals whose patterns move; "
        "dr and dr-w are the thesis's exact methods.",
    ),
    click.option(
        "--categorical",
        multiple=True,
        metavar="COLUMN",
        help="Take a column of numbers or dates for a category. Repeatable.",
    ),
    click.option("--weight", metavar="COLUMN", help="How much each row counts in learning."),
    click.option(
        "--class-weight",
        type=click.Choice(["balanced"], case_sensitive=False),
        help="Let each class count alike, however rare.",
    ),
    click.option(
        "--views",
        type=click.IntRange(1, 4096),
        metavar="N",
        help="Fewer make a smaller and faster model. Default: chosen from the data.",
    ),
    click.option(
        "--seed",
        type=click.IntRange(0, 2**32 - 1),
        metavar="N",
        help="The random seed. Default: 0.",
    ),
    jobs_option,
]


@dataclass(frozen=True)
class Settings:
    """How a new model learns."""

    method: str = "ensemble"
    is_balanced: bool = False
    views: int | None = None
    seed: int = 0
    jobs: int | None = None


def learning_options(command: Command) -> Command:
    """The command takes these as ``**given`` and hands them to `settings` and `reading`."""
    for option in reversed(_LEARNING_OPTIONS):
        command = option(command)
    return command


def settings(given: dict[str, Any], default_method: str = "ensemble") -> Settings:
    method = given["method"] or default_method
    if method != "ensemble":
        unknown = ["categorical"]
        if method != "series":
            unknown += ["weight", "class_weight", "views", "predict_only"]
        refuse(
            given, unknown, f"The method {method} has no {{}}. Use the ensemble, or leave it out."
        )
    return Settings(
        method, bool(given["class_weight"]), given["views"], given["seed"] or 0, given["jobs"]
    )


def refuse(given: dict[str, Any], names: list[str], message: str) -> None:
    """If any of these options is given, stop with the message, which has {} for the option."""
    for name in names:
        value = given.get(name)
        if value is not None and value is not False and value != ():
            raise click.UsageError(message.format("--" + name.replace("_", "-")))


def table_options(command: Command) -> Command:
    """The command takes these as ``**given`` and hands them to `reading`."""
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
        table.get("jobs"),
        table["date_order"],
    )
    asides = table.get("categorical", ()), table.get("weight"), table.get("group")
    return options, Choice(table["target"], table["drop"], *asides)


def _codec(name: str) -> str:
    try:
        "".encode(name)  # Unlike a look-up, this refuses codecs that are not for text.
    except (LookupError, UnicodeError):
        raise click.BadParameter(
            f"Python has no text encoding {name!r}. Give one such as utf-8, cp1250 or shift_jis.",
            param_hint="--encoding",
        ) from None
    return codecs.lookup(name).name
