"""The report's figures. Each model keeps one colour-blind-safe colour and one marker."""

from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from vqaudit.report.results import Results
from vqaudit.report.text import points
from vqaudit.scoring.scores import METRICS

WIDTH = 6.5
MARKERS = "osD^vPX<>"
VERDICT_MARKS = {"better": " *", "worse": " *", "equivalent": " =", "inconclusive": ""}


def scores(*metrics: str) -> None:
    """Each run's value and interval, one panel a metric; by default, the primary one."""
    results = Results.load()
    metrics = metrics or (results.params.statistics.primary,)
    estimates = results.estimates
    titles, names = list(estimates["title"].unique()), list(estimates["model"].unique())
    colours = dict(zip(names, sns.color_palette("colorblind", len(names)), strict=True))
    markers = dict(zip(names, cycle(MARKERS)))
    spread = dict(zip(names, np.linspace(-0.5, 0.5, len(names) + 2)[1:-1], strict=True))
    figure, panels = _canvas(1.0 + 0.15 * len(titles) * len(names), len(metrics))
    for metric, panel in zip(metrics, panels, strict=True):
        rows = estimates[estimates["metric"] == metric]
        rows = rows.assign(y=rows["title"].map(titles.index) + rows["model"].map(spread))
        _draw_intervals(panel, rows, "value", "model", colours, markers)
        panel.set(xlabel=f"{METRICS[metric]} (%)", xlim=(-2, 102), ylim=(len(titles) - 0.5, -0.5))
        panel.set_yticks(range(len(titles)), titles)
        _separate(panel, np.arange(len(titles) - 1) + 0.5)
    _legend(figure, colours, markers)
    plt.show()


def differences() -> None:
    """A forest plot of the primary family."""
    results = Results.load()
    tests = pd.DataFrame(results.tests(results.primary_family))
    if tests.empty:
        return
    tests["y"] = range(len(tests))
    tests["finding"] = tests["verdict"].replace(["better", "worse"], "significant")
    colours = {"significant": "#222222", "equivalent": "#56b4e9", "inconclusive": "#a0a0a0"}
    markers = {"significant": "D", "equivalent": "s", "inconclusive": "o"}
    figure, (panel,) = _canvas(1.0 + 0.22 * len(tests))
    settings = results.params.statistics
    panel.axvspan(-100 * settings.margin, 100 * settings.margin, color="#56b4e9", alpha=0.15, lw=0)
    panel.axvline(0, color="#555555", linewidth=0.8)
    _draw_intervals(panel, tests, "difference", "finding", colours, markers)
    panel.set(xlabel=f"{METRICS[settings.primary]}, first minus second (points)")
    panel.set(ylim=(len(tests) - 0.5, -0.5))
    panel.set_yticks(tests["y"], tests["first"] + " − " + tests["second"])
    _name_groups(panel, tests)
    _legend(figure, {k: v for k, v in colours.items() if k in set(tests["finding"])}, markers)
    plt.show()


def verdicts() -> None:
    """A heatmap of the differences in every family."""
    results = Results.load()
    tests = pd.DataFrame(results.tests())
    if tests.empty:
        return
    tests["pair"] = tests["first"] + " − " + tests["second"]
    tests["note"] = [points(d, "+") for d in tests["difference"]] + tests["verdict"].map(
        VERDICT_MARKS
    )
    pairs = tests[["title", "pair"]].drop_duplicates()
    families = results.params.statistics.families

    def grid(values: str) -> pd.DataFrame:
        table = tests.pivot(index=["title", "pair"], columns="family", values=values)
        return table.reindex(index=pd.MultiIndex.from_frame(pairs), columns=list(families))

    _, (panel,) = _canvas(0.6 + 0.22 * len(pairs))
    reach = 2 * tests["difference"].abs().max() or 1  # Pale enough for black figures.
    sns.heatmap(
        grid("difference"),
        annot=grid("note").fillna("").to_numpy(),
        fmt="",
        annot_kws={"color": "black"},
        cmap="vlag_r",
        vmin=-reach,
        vmax=reach,
        cbar=False,
        linewidths=1,
        xticklabels=[METRICS[family.metric] for family in families.values()],
        yticklabels=list(pairs["pair"]),
        ax=panel,
    )
    panel.set(xlabel="", ylabel="")
    panel.xaxis.tick_top()
    panel.tick_params(length=0)
    _name_groups(panel, pairs.assign(y=np.arange(len(pairs)) + 0.5))
    plt.show()


def _canvas(height: float, columns: int = 1) -> tuple[Figure, list[Axes]]:
    style = {"axes.grid.axis": "x", "grid.color": "#e8e8e8", "text.parse_math": False}
    sns.set_theme(context="paper", style="whitegrid", font="DejaVu Sans", rc=style)
    figure, panels = plt.subplots(
        1, columns, figsize=(WIDTH, height), sharey=True, squeeze=False, layout="constrained"
    )
    return figure, list(panels[0])


def _draw_intervals(
    panel: Axes,
    rows: pd.DataFrame,
    value: str,
    group: str,
    colours: dict[str, str],
    markers: dict[str, str],
) -> None:
    panel.hlines(
        rows["y"], 100 * rows["low"], 100 * rows["high"], [colours[g] for g in rows[group]]
    )
    sns.scatterplot(
        x=100 * rows[value],
        y=rows["y"],
        hue=rows[group],
        style=rows[group],
        palette=colours,
        markers=markers,
        s=32,
        zorder=3,
        legend=False,
        ax=panel,
    )
    panel.set(ylabel="")


def _separate(panel: Axes, places: "pd.Series[float] | np.ndarray") -> None:
    for place in places:
        panel.axhline(place, color="#888888", linewidth=0.8)


def _name_groups(panel: Axes, rows: pd.DataFrame) -> None:
    """Rule off each data set's rows, and name it at their right."""
    groups = rows.groupby("title", sort=False)["y"]
    _separate(panel, groups.max().iloc[:-1] + 0.5)
    side = panel.secondary_yaxis("right")
    side.set_yticks(groups.mean(), groups.mean().index)
    side.tick_params(length=0)


def _legend(figure: Figure, colours: dict[str, str], markers: dict[str, str]) -> None:
    keys = [
        Line2D([], [], color=c, marker=markers[name], label=name) for name, c in colours.items()
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=min(len(keys), 4), frameon=False)
