"""Recomputing the pinned numbers, at each level that this machine allows. Writes nothing."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

from vqaudit.analysis.study import study_statistics
from vqaudit.data.catalogue import DataSet
from vqaudit.data.check import describe
from vqaudit.errors import InputError, UnavailableError
from vqaudit.layout import STATISTICS, RunName, data_check, run_names
from vqaudit.params import Params
from vqaudit.scoring.scores import Scores, read_scores
from vqaudit.study.pins import load_pinned
from vqaudit.study.rerun import rerun_differences
from vqaudit.study.stages import scores_of

TOLERANCE = 1e-9


@dataclass(frozen=True)
class Check:
    """What came of recomputing one thing."""

    level: str
    subject: str
    status: Literal["passed", "failed", "not checked"]
    differences: list[str] = field(default_factory=list)
    reason: str = ""


def verify(params: Params, *, rerun: bool) -> list[Check]:
    """Check aggregates always; data and scores where the data is on disk; answers if asked."""
    on_disk: Callable[[str], DataSet] = cache(partial(load_pinned, params, download=False))

    def statistics() -> Iterator[str]:
        return differences(_by_name(_read(STATISTICS)), _by_name(study_statistics(params)))

    def counts(name: str) -> Iterator[str]:
        return differences(_read(data_check(name)), describe(on_disk(name)))

    def scores(name: RunName) -> Iterator[str]:
        recomputed = scores_of(params, name, on_disk(name.data))
        return differences(_by_id(read_scores(name.scores, name.model)), _by_id(recomputed))

    def answers(name: RunName) -> Iterator[str]:
        return rerun_differences(params, name, load_pinned(params, name.data))

    names = run_names(params)
    checks = [_check("aggregates", STATISTICS, statistics)]
    checks += [_check("data", data_check(name), partial(counts, name)) for name in params.data]
    checks += [_check("scores", name.scores, partial(scores, name)) for name in names]
    if rerun:
        chosen = [
            n for n in names if n.model in params.rerun.models and n.data in params.rerun.data
        ]
        if not chosen:
            raise InputError("params.yaml: `rerun` selects no run. List its `models` and `data`.")
        checks += [_check("answers", name.answers, partial(answers, name)) for name in chosen]
    return checks


def differences(pinned: Any, recomputed: Any, place: str = "") -> Iterator[str]:
    """Name each value in which two JSON documents differ by more than rounding."""
    if isinstance(pinned, dict) and isinstance(recomputed, dict):
        for key in pinned | recomputed:
            yield from differences(pinned.get(key), recomputed.get(key), f"{place} {key}".strip())
    elif (
        isinstance(pinned, list) and isinstance(recomputed, list) and len(pinned) == len(recomputed)
    ):
        yield from differences(dict(enumerate(pinned)), dict(enumerate(recomputed)), place)
    elif isinstance(pinned, dict) or isinstance(recomputed, dict):
        yield f"{place}: is only {'pinned' if isinstance(pinned, dict) else 'recomputed'}"
    elif not _equal(pinned, recomputed):
        yield f"{place}: pinned {pinned}, recomputed {recomputed}"


def _equal(a: Any, b: Any) -> bool:
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=0, abs_tol=TOLERANCE)
    return bool(a == b)


def _check(level: str, path: Path, find: Callable[[], Iterator[str]]) -> Check:
    subject = path.as_posix()
    try:
        found = list(find())
    except UnavailableError as error:
        return Check(level, subject, "not checked", reason=str(error))
    except InputError as error:
        found = [str(error)]
    return Check(level, subject, "failed" if found else "passed", found)


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: unreadable ({error}). Run `dvc repro`.") from None


def _by_name(statistics: dict[str, Any]) -> dict[str, Any]:
    """Key the entries, so that a difference is reported by name and not by position."""
    runs, comparisons = statistics["runs"], statistics["comparisons"]
    named = {"{model}/{data}/{condition}".format(**run): run for run in runs}
    named |= {"{family}: {a} - {b} on {data}/{condition}".format(**c): c for c in comparisons}
    return statistics | named | {"runs": len(runs), "comparisons": len(comparisons)}


def _by_id(scores: Scores) -> dict[str, Any]:
    rows = json.loads(scores.rows.to_json(orient="records", double_precision=15))
    keyed = {f"item {row['id']}": {k: v for k, v in row.items() if v != ""} for row in rows}
    return {"signature": dict(scores.signature), "rows": len(rows), **keyed}
