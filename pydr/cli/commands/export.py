import click

from pydr.cli import options
from pydr.cli.console import log, size_text
from pydr.cli.outputs import STANDARD, check_output, refuse_to_replace_data, writing

_HEADER_START = b"/* A classifier that pydr wrote."


@click.command()
@click.argument("model", type=options.MODEL)
@click.option(
    "-o",
    "--output",
    required=True,
    type=options.OUTPUT,
    metavar="FILE.h",
    help="The file to write.",
)
@click.option("--name", default="model", show_default=True, help="What its names in C start with.")
def export(model: str, output: str, name: str) -> None:
    """Write an ensemble or a series model as one C99 header."""
    from pydr.cli.models import DR_METHODS, load_model

    check_output(output, [model])
    refuse_to_replace_data(output, "the header", lambda start: start.startswith(_HEADER_START))
    loaded = load_model(model)
    if loaded.method in DR_METHODS:
        raise click.ClickException(
            f"{model} is a dr or dr-w model, which cannot be exported. "
            "Train one with --method ensemble or series."
        )
    header = loaded.core.to_c(name)
    with writing(output) as file:
        file.write(header)
    if output != STANDARD:
        log.info("Wrote %s (%s).", output, size_text(len(header)))
