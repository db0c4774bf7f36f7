"""Scoring and comparing files of answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

from vqaudit.actions.names import Remote, data_named, judge_named
from vqaudit.analysis.comparison import compare_family, require_item_scores, unequal_precision
from vqaudit.analysis.pairing import check_paired, clustered_by, on_common_items
from vqaudit.analysis.summary import signature
from vqaudit.errors import InputError
from vqaudit.params.file import params_here
from vqaudit.params.study import Params, Resampling
from vqaudit.scoring.cases import mark_run
from vqaudit.scoring.metrics import TEXT_METRICS
from vqaudit.scoring.on_demand import Scorers, score_on_demand
from vqaudit.scoring.protocols import protocol_named
from vqaudit.scoring.runs import Run, read_run
from vqaudit.scoring.scores import Scores, with_text_metrics


@dataclass(frozen=True)
class Marking:
    """How replies are to be marked, in the words of the command line."""

    protocol: str = "standard"
    judge: str | None = None
    threshold: float | None = None
    reading: str | None = None
    scorers: Scorers = field(default_factory=Scorers)
    remote: Remote = field(default_factory=Remote)


def read_runs(files: Sequence[Path], data: str | None, params: Params | None) -> list[Run]:
    """Read files of answers, and join them to the data set that `--data` names, if any."""
    dataset = data_named(data, params) if data else None
    return [read_run(file, dataset) for file in files]


def scored(
    runs: Sequence[Run], marking: Marking, params: Params | None, *, text_metrics: bool
) -> list[Scores]:
    """Each run's rows."""
    name, remote, judge = marking.judge, marking.remote, None
    if not name and (marking.threshold is not None or marking.reading):
        raise InputError("--threshold and --reading: are a judge's settings. Add --judge.")
    if not name and (remote.name or remote.settings):
        raise InputError("An endpoint's options are for the judge. Add --judge with its URL.")
    if (umls := marking.scorers.umls) and not umls.is_file():
        raise InputError(f"{umls}: no such file. Give the path of MRCONSO.RRF.")
    protocol = protocol_named(marking.protocol)
    if name:
        judge = judge_named(name, marking.threshold, marking.reading, params, remote)
    found = score_on_demand(runs, protocol, judge, marking.scorers, params)
    return [
        with_text_metrics(scores, mark_run(run, protocol))
        if text_metrics and "text" not in scores.signature
        else scores
        for run, scores in zip(runs, found, strict=True)
    ]


def compared(
    files: Sequence[Path],
    data: str | None,
    marking: Marking,
    *,
    metric: str,
    cluster: str | None,
    margin: float,
    common: bool,
) -> dict[str, Any]:
    """Every pair's test, as `compare --json` prints it."""
    require_item_scores(metric)
    if len(files) < 2:
        raise InputError(
            f"{files[0] if files else 'No file'}: there is nothing to compare it with. "
            "Give a second file."
        )
    if not 0 < margin < 1:
        raise InputError(f"--margin {margin}: give a fraction between 0 and 1, such as 0.03.")
    params, resampling = params_here(), Resampling(margin=margin)
    runs = read_runs(files, data, params)
    check_paired(runs, common=common)
    found = scored(runs, marking, params, text_metrics=metric in TEXT_METRICS)
    if cluster:
        found = [clustered_by(cluster, *pair) for pair in zip(runs, found, strict=True)]
    fields = {
        key: "+".join(dict.fromkeys(scores.signature.get(key, "none") for scores in found))
        for key in found[0].signature
    }
    pairs = list(combinations(on_common_items(found), 2))
    comparisons = compare_family(pairs, metric, resampling, sensitivity=True)
    for comparison, (a, b) in zip(comparisons, combinations(runs, 2), strict=True):
        comparison |= unequal_precision(a.precision, b.precision)
    return {"comparisons": comparisons, "signature": signature(fields, resampling)}
