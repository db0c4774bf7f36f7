"""The report's tables. Each function prints Markdown, for a cell with `output: asis`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from vqaudit.report.results import Results
from vqaudit.report.text import escape, interval, p_value, points
from vqaudit.scoring.scores import METRICS
from vqaudit.stats.intervals import ENOUGH_CLUSTERS

NOTES = {
    "trained": ("†", "The model's training drew on this data set."),
    "rough": ("‡", f"Fewer than {ENOUGH_CLUSTERS} images: the interval is likely too narrow."),
    "partial": ("§", "Some items have no score and are left out."),
}
KINDS = ("yes/no", "choice", "number", "open")


def data_sets(caption: str) -> None:
    """Counts from the data set check."""
    results = Results.load()
    rows = [
        [
            escape(results.title(name)),
            *(f"{facts[count]:,}" for count in ("images", "items")),
            "{mean:.1f} ({least}–{most})".format(**facts["questions_an_image"]),
            *(f"{facts['kinds'].get(kind, 0):,}" for kind in KINDS),
        ]
        for name, facts in results.data.items()
    ]
    headers = ["Data set", "Images", "Questions", "Per image", *map(str.capitalize, KINDS)]
    _print("data", caption, headers, rows)


def models(caption: str) -> None:
    """What was run."""
    results = Results.load()
    rows = [
        [
            escape(results.model_label(name)),
            escape(Path(model.source).name if Path(model.source).is_absolute() else model.source),
            escape((model.revision or "latest")[:8]),
            model.precision,
            "on" if model.tiling else "off",
        ]
        for name, model in results.params.models.items()
    ]
    _print("models", caption, ["Model", "Checkpoint", "Revision", "Precision", "Tiling"], rows, 5)


def leaderboard(caption: str) -> None:
    """The primary metric of every run."""
    results = Results.load()
    estimates = results.estimates
    chosen = estimates[estimates["metric"] == results.params.statistics.primary]
    _print_estimates("leaderboard", caption, "Data set", chosen.assign(row=chosen["title"]))


def all_metrics() -> None:
    """For each data set, a table of every metric."""
    estimates = Results.load().estimates
    for data, rows in estimates.groupby("data", sort=False):
        caption = f"{escape(rows['title'].iloc[0])}: every metric, in percent, with 95% intervals."
        _print_estimates(
            f"all-{data}", caption, "Metric", rows.assign(row=rows["metric"].map(METRICS))
        )


def answer_counts(caption: str) -> None:
    """What became of the answers."""
    results = Results.load()
    counts = ("n", "missing", "truncated", "unreadable", "unsettled", "unjudged")
    runs = pd.DataFrame(results.runs)
    rows = [
        [
            escape(results.model_label(str(model), str(condition))),
            *(f"{group[count].sum():,}" for count in counts),
        ]
        for (model, condition), group in runs.groupby(["model", "condition"], sort=False)
    ]
    headers = ["Model", "Answers", "Missing", "Cut off", "Unreadable", "To judge", "Unjudged"]
    _print("counts", caption, headers, rows)


def tests(caption: str) -> None:
    """The primary family of tests."""
    results = Results.load()
    family = results.tests(results.primary_family)
    rough, note = NOTES["rough"]
    rows = [
        [
            escape(test["title"]) + (rough if "few_clusters" in test else ""),
            escape(f"{test['first']} − {test['second']}"),
            f"{points(test['difference'], '+')} ({interval(test['low'], test['high'])})",
            escape(p_value(test["p_holm"])),
            points(test["detectable"]),
            test["verdict"],
        ]
        for test in family
    ]
    if any("few_clusters" in test for test in family):
        caption += f" {rough} {note}"
    headers = ["Data set", "Pair", "Difference", "Holm p", "Detectable", "Verdict"]
    _print("tests", caption, headers, rows, left=2)


def _print_estimates(label: str, caption: str, corner: str, estimates: pd.DataFrame) -> None:
    """One column a model, one row for each value of `row`."""
    names = list(estimates["model"].unique())
    rows = []
    for name, group in estimates.groupby("row", sort=False):
        cells = {estimate["model"]: _cell(estimate) for estimate in group.to_dict("records")}
        size = f"{group['n'].max():,}"
        rows.append([escape(str(name)), size, *(cells.get(model, "") for model in names)])
    notes = [f"{mark} {note}" for flag, (mark, note) in NOTES.items() if estimates[flag].any()]
    _print(label, " ".join([caption, *notes]), [corner, "n", *map(escape, names)], rows)


def _cell(estimate: dict[Any, Any]) -> str:
    marks = "".join(mark for flag, (mark, _) in NOTES.items() if estimate[flag])
    return f"**{points(estimate['value'])}**{marks} ({interval(estimate['low'], estimate['high'])})"


def _print(
    label: str, caption: str, headers: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1
) -> None:
    table = [headers, *rows]
    # Pandoc shares the page among the columns as the dashes are shared.
    widths = [max(len(row[n].replace("*", "")) for row in table) + 3 for n in range(len(headers))]
    rule = [f":{'-' * w}" if n < left else f"{'-' * w}:" for n, w in enumerate(widths)]
    lines = [f"| {' | '.join(row)} |" for row in [headers, rule, *table[1:]]]
    print("\n".join(["", *lines, "", f": {caption} {{#tbl-{label}}}", ""]))
