"""The ``pydr`` command.

Each module in ``commands`` declares one command and imports what it needs only when it runs, so
that ``pydr --help`` loads neither NumPy, Arrow nor scikit-learn.
"""

import gc

import click

from pydr.cli.commands import demo, evaluate, export, inspect, merge, predict, train
from pydr.cli.failures import PlainFailures, spare_address_space


@click.group(
    cls=PlainFailures,
    commands=[
        train.train,
        predict.predict,
        evaluate.evaluate,
        inspect.inspect,
        merge.merge,
        export.export,
        demo.demo,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="pydr-classifier", prog_name="pydr")
def command_line() -> None:
    """Classify the rows of tables by distributed representation.

    \b
    pydr evaluate data.csv --cv 5
    pydr train data.csv -o data.model
    pydr predict data.model new.csv
    """


def main() -> None:
    # Searching the imported modules for garbage, also on the way out, is a sixth of a short run.
    gc.set_threshold(100_000)
    spare_address_space()
    try:
        command_line(prog_name="pydr")
    finally:
        gc.freeze()
