"""A series model's summaries and explanations for the terminal."""

from rich.filesize import decimal

from pydr._wording import counted
from pydr.inspection import excerpts
from pydr.inspection.common import Json
from pydr.inspection.excerpts import name
from pydr.inspection.text import _MOST_CLASSES, _facts, _table


def title(summary: Json) -> str:
    sliding = counted(summary["views"], "sliding view")
    return f"{summary['model']}, {sliding} and {summary['fixed_views'] or 'no'} fixed ones"


def summary_text(summary: Json) -> str:
    facts = {
        "Model": title(summary),
        "Series": f"{summary['rows']:,}, typically of {summary['typical_length']:,} samples",
        "Classes": f"{len(summary['classes']):,}",
        "Channels": f"{len(summary['channels']):,}",
        "Memory": decimal(summary["bytes"]),
    }
    classes = excerpts.largest_classes(summary, _MOST_CLASSES)
    rows = [[name(entry["label"]), f"{entry['rows']:,}"] for entry in classes]
    return f"{_facts(facts)}\n\n{_table(['class', 'series'], rows, len(summary['classes']))}"


def explanation_text(explanation: Json) -> str:
    """Samples count from 1 here, like rows and columns."""
    parts = [
        (
            f"{name(explanation['channels'][stretch['channel']]['name'])}, "
            f"samples {stretch['start'] + 1:,} to {stretch['stop']:,}",
            stretch["points"],
        )
        for stretch in explanation["stretches"]
    ]
    rest = explanation["score"] - explanation["base"] - sum(points for _, points in parts)
    parts += [
        ("other samples", rest),
        ("base", explanation["base"]),
        ("score", explanation["score"]),
    ]
    rows = [[part, f"{points:+.3f}"] for part, points in parts]
    facts = {"Prediction": excerpts.verdict(explanation)}
    return f"{_facts(facts)}\n\n{_table(['part', 'points'], rows)}"
