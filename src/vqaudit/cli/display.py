"""Results on standard output, as tables or as one JSON object."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

AsJson = Annotated[
    bool, typer.Option("--json", help="Print one JSON object; scores are fractions.")
]

ROUGH = "* Few clusters: this interval is likely too narrow."
VERDICTS = {
    "better": "{a} is better than {b}",
    "worse": "{a} is worse than {b}",
    "equivalent": "{a} and {b} are equivalent, to within {margin:.1%}",
    "inconclusive": "{a} against {b} is inconclusive; a difference under {detectable:.1%} could "
    "well be missed",
}


def say(text: str) -> None:
    """Print a line of plain text."""
    _console().print(text, soft_wrap=True)


def print_json(value: Mapping[str, Any]) -> None:
    """Print strict JSON."""
    print(json.dumps(value, indent=1, allow_nan=False))


def show_table(headers: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """Print a table whose first `left` columns hold names and whose others hold figures."""
    columns = [
        Column(header, justify="left" if number < left else "right", overflow="fold")
        for number, header in enumerate(headers)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    _console().print(table)


def show_summary(summary: Mapping[str, Any]) -> None:
    """Print what `score` found."""
    metrics = summary["metrics"]
    show_table(
        ["Metric", "%", "95% interval", "n"],
        ([name, f"{100 * m['value']:.1f}", _span(m), f"{m['n']:,}"] for name, m in metrics.items()),
    )
    faults = [
        name for name in ("missing", "truncated", "unreadable", "unjudged") if name in summary
    ]
    counts = ", ".join(f"{summary[name]:,} {name}" for name in faults)
    say(f"{summary['n']:,} answers in {summary['clusters']:,} clusters; {counts}.")
    for name in ("accuracy", "judge_accuracy"):
        if bounds := metrics.get(name, {}).get("bounds"):
            say(f"Counting the items with no score, {name} is {bounds[0]:.1%} to {bounds[1]:.1%}.")
    if any("few_clusters" in metric for metric in metrics.values()):
        say(ROUGH)
    say(summary["signature"])


def show_comparisons(result: Mapping[str, Any]) -> None:
    """Print what `compare` found."""
    comparisons = result["comparisons"]
    show_table(
        ["Pair", "Difference", "95% interval", "p", "Holm p", "n"],
        (
            [
                str(number),
                f"{100 * c['difference']:+.1f}",
                _span(c),
                f"{c['p']:.2g}",
                f"{c['p_holm']:.2g}",
                f"{c['n']:,}",
            ]
            for number, c in enumerate(comparisons, start=1)
        ),
    )
    for number, c in enumerate(comparisons, start=1):
        left_out = f" ({c['left_out']:,} items left out)" if c["left_out"] else ""
        say(f"{number}. {VERDICTS[c['verdict']].format(**c)}{left_out}.")
    say(f"\nDifferences are first minus second, in points of {comparisons[0]['metric']}.")
    say("Verdicts use the corrected p-values; the intervals are uncorrected.")
    if any("few_clusters" in c for c in comparisons):
        say(ROUGH)
    say(result["signature"])


def _span(estimate: Mapping[str, Any]) -> str:
    mark = "*" if "few_clusters" in estimate else ""
    return f"{100 * estimate['low']:.1f} to {100 * estimate['high']:.1f}{mark}"


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)
