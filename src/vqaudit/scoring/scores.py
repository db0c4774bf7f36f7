"""Scores: one row for each item of a run. Every aggregate is derived from these rows."""

import csv
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from vqaudit.data.catalogue import DataSet
from vqaudit.errors import InputError
from vqaudit.files import write_atomically, write_json
from vqaudit.records import FREE_KINDS
from vqaudit.scoring.cases import Case
from vqaudit.scoring.codes import answer_code, wording_code
from vqaudit.scoring.collector import collector_paused
from vqaudit.scoring.demand import demand
from vqaudit.scoring.metrics import METRICS
from vqaudit.scoring.overlap import sentence_bleu, token_f1
from vqaudit.scoring.protocols import Protocol
from vqaudit.scoring.published.kinds import CLOSED_KINDS
from vqaudit.scoring.runs import Run
from vqaudit.scoring.scope import applies
from vqaudit.scoring.tasks import answer_columns, item_columns
from vqaudit.scoring.tokens import stems
from vqaudit.scoring.vqa import LEAST_REFERENCES, vqa_accuracy

FORMAT = 1
BLEU_MATCHES = ("bleu_matches1", "bleu_matches2", "bleu_matches3", "bleu_matches4")
BLEU_COUNTS = ("bleu_length", "bleu_shortest_reference", "bleu_longest_reference", *BLEU_MATCHES)
# Pinned under every protocol, in columns such as `accuracy:plain`.
PROTOCOL_METRICS = ("accuracy", "token_f1")
FLAGS = ("missing", "truncated", "unreadable", "unsettled")
MEASURES = (
    *("judge_rating", "confidence", "has_marker", "reply_words", "chance", "examples"),
    *("last_is_wrong", "explained", "concepts_said", "concepts_wanted", "rubric_points"),
    "no_entity",
)
NUMBERS = (*FLAGS, *METRICS, *MEASURES, *BLEU_COUNTS)
TAG_PREFIX = "tag_"


@dataclass(frozen=True)
class Extra:
    """What a model found about each item, by id, and the signature of that model."""

    values: Mapping[str, float]
    signature: str
    pass_marks: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Scores:
    """A run's rows, and the settings behind them. An empty cell is unknown or does not apply."""

    name: str
    rows: pd.DataFrame
    signature: Mapping[str, str] = field(default_factory=dict)

    @property
    def metrics(self) -> list[str]:
        """The metrics that some item has."""
        return list(filter(self.has, METRICS))

    def has(self, metric: str) -> bool:
        """Whether some item has this metric."""
        listed = metric in METRICS and metric in self.rows
        return listed and not pd.isna(np.asarray(self.rows[metric])).all()

    @property
    def stops(self) -> str:
        """`recorded`, or `inferred` where `truncated` marks only replies that look cut off."""
        return self.signature.get("stops", "recorded")

    def rows_for(self, metric: str) -> pd.DataFrame:
        """The rows to which a metric applies, answered or not."""
        return self.rows.iloc[applies(self.rows, metric)]

    def columns_for(self, metric: str, names: Sequence[str]) -> dict[str, NDArray[Any]]:
        """Some columns of `rows_for`, as arrays, which saves copying the others."""
        chosen = applies(self.rows, metric)
        return {name: np.asarray(self.rows[name])[chosen] for name in names}


@collector_paused()
def score_run(
    run: Run,
    protocol: Protocol,
    cases: Sequence[Case],
    ratings: Extra | None = None,
    bertscores: Extra | None = None,
    *,
    skip_text_metrics: bool = False,
) -> Scores:
    """Compute every metric for every item. An unanswered item gets a row with no scores.

    The text metrics are added where the catalogue asks for them, unless they are skipped.
    """
    has_crowd = all(len(item.references) >= LEAST_REFERENCES for item in run.data.items)
    ratings = ratings or _ratings_in_file(run, protocol)
    found = {}
    for case in cases:
        row = found[case.item.id] = _rule_scores(case)
        row["answer_code"] = answer_code(case.item.id, case.answer_words)
        response = run.responses[case.item.id]
        row["reply_words"] = len(response.text.split())
        row |= answer_columns(case, response.text, protocol.tokens)
        if protocol.measure and case.item.kind not in FREE_KINDS:
            row.update(protocol.measure(case.item, response.text, case.answer, case.accepted))
        if response.confidence is not None:
            row["confidence"] = response.confidence
        if has_crowd:
            row["vqa_accuracy"] = vqa_accuracy(case.answer, case.item.references)
        if bertscores:
            row["bertscore"] = bertscores.values[case.item.id]
        if ratings:
            rating = row["judge_rating"] = ratings.values.get(case.item.id, math.nan)
            unjudged = math.isnan(rating)
            verdict = math.nan if unjudged else float(rating >= ratings.pass_marks[case.item.id])
            row["judge_accuracy"] = case.mark.credit if case.mark.settled else verdict
    items = protocol.items(run.data)
    unanswered = dict.fromkeys(FLAGS, 0) | {"missing": 1}
    # Where some items have examples or an explanation, the others must say that they have none.
    blank = {"examples": 0, "last_is_wrong": 0} if any(i.question.examples for i in items) else {}
    explained = any(item.explanation for item in items)
    rows = pd.DataFrame(
        {"id": item.id, "cluster": item.cluster, "kind": item.kind}
        | {"wording": wording_code(item.question.text), "demand": demand(item.question.text)}
        | blank
        | item_columns(item, protocol)
        | ({"explained": int(bool(item.explanation))} if explained else {})
        | found.get(item.id, unanswered)
        | {TAG_PREFIX + name: value for name, value in item.tags.items()}
        for item in items
    )
    signature = {
        "data": f"{run.data.source}@{run.data.hash[:8]}",
        "condition": run.condition,
        "protocol": protocol.signature,
        "judge": ratings.signature if ratings else "none",
        "stops": run.stops,
    } | ({"bertscore": bertscores.signature} if bertscores else {})
    # Where all items offer the same options, those are classes.
    offered = {frozenset(item.question.options) for item in items}
    if len(offered) == 1 and len(items) > 1 and (classes := len(offered.pop())):
        signature["classes"] = str(classes)
    scores = Scores(str(run.path), _in_order(rows), signature)
    wanted = _asks_for_text_metrics(run.data) and not skip_text_metrics
    return with_text_metrics(scores, cases) if wanted else scores


def protocol_columns(run: Run, protocol: Protocol, cases: Sequence[Case]) -> dict[str, list[float]]:
    """Just the `PROTOCOL_METRICS` of `score_run`, one value an item."""
    found = {}
    for case in cases:
        row = found[case.item.id] = {"accuracy": case.mark.credit, "token_f1": _token_f1(case)}
        if protocol.measure:
            reply = run.responses[case.item.id].text
            row.update(protocol.measure(case.item, reply, case.answer, case.accepted))
    return {
        metric: [
            found[item.id][metric] if item.id in found else math.nan for item in run.data.items
        ]
        for metric in PROTOCOL_METRICS
    }


def with_text_metrics(scores: Scores, cases: Sequence[Case]) -> Scores:
    """Add ROUGE, METEOR and the counts behind corpus BLEU to a run's rows."""
    from vqaudit.scoring.text_metrics import SIGNATURE, is_in_another_script, text_scores

    cases = [case for case in cases if case.item.kind != "dialogue"]
    for case in cases:
        if all(map(is_in_another_script, case.accepted)):
            raise InputError(
                f"{scores.name}, item {case.item.id}: its reference is not in Latin letters, and "
                "ROUGE and METEOR are for English. Use token_f1 instead."
            )
    found = {case.item.id: text_scores(case.answer, case.accepted) for case in cases}
    return with_columns(scores, found, text=SIGNATURE)


def with_columns(
    scores: Scores, found: Mapping[str, Mapping[str, float]], **signature: str
) -> Scores:
    """Add what was found about some items, by id, and the signature of what found it."""
    names = dict.fromkeys(name for values in found.values() for name in values)
    ids = scores.rows["id"].tolist()
    columns = {name: [found.get(id_, {}).get(name, math.nan) for id_ in ids] for name in names}
    rows = _in_order(scores.rows.assign(**columns))
    return replace(scores, rows=rows, signature={**scores.signature, **signature})


def _asks_for_text_metrics(data: DataSet) -> bool:
    asked = data.entry is not None and data.entry.text_metrics
    return asked or any(item.kind == "report" for item in data.items)


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    order = ["id", "cluster", "wording", "kind", "demand", *NUMBERS, "answer_code"]
    return rows[[name for name in order if name in rows] + [n for n in rows if n not in order]]


def _ratings_in_file(run: Run, protocol: Protocol) -> Extra | None:
    rated = {id_: r.rating for id_, r in run.responses.items() if r.rating is not None}
    if protocol.pass_mark is None or not rated:
        return None
    return Extra(
        rated, f"in-file>={protocol.pass_mark:g}", dict.fromkeys(rated, protocol.pass_mark)
    )


def _rule_scores(case: Case) -> dict[str, float | str]:
    words, references = case.answer_words, case.accepted_words
    subset = "closed_accuracy" if case.item.kind in CLOSED_KINDS else "open_accuracy"
    flags: dict[str, float | str] = {
        "missing": 0,
        "truncated": int(case.truncated),
        "unreadable": int(not case.mark.readable),
        "unsettled": int(not case.mark.settled),
    }
    if case.item.kind == "dialogue":
        return flags
    return flags | {
        "accuracy": case.mark.credit,
        subset: case.mark.credit,
        "exact_match": float(case.answer in case.accepted or (bool(words) and words in references)),
        "token_f1": _token_f1(case),
        "normalised_f1": max(token_f1(stems(words), stems(reference)) for reference in references),
        "bleu": sentence_bleu(" ".join(words), tuple(map(" ".join, references))),
    }


def _token_f1(case: Case) -> float:
    return max(token_f1(case.answer_words, reference) for reference in case.accepted_words)


def write_rows(rows: pd.DataFrame, path: Path) -> None:
    """Write rows as CSV."""
    write_atomically(path, rows.to_csv(index=False, float_format="%.12g", lineterminator="\n"))


def write_scores(scores: Scores, path: Path) -> None:
    """Write the rows, and beside them their format and signature."""
    write_rows(scores.rows, path)
    write_json(path.with_suffix(".json"), {"format": FORMAT, "signature": dict(scores.signature)})


def read_scores(path: Path, name: str) -> Scores:
    """Read what `write_scores` wrote."""
    try:
        header = json.loads(path.with_suffix(".json").read_bytes())
        if header["format"] != FORMAT:
            raise InputError(f"{path}: is in format {header['format']}. Upgrade vqaudit.")
        with path.open(encoding="utf-8-sig", newline="") as file:
            columns = next(csv.reader(file), [])
        # A metric under another protocol is written as in `accuracy:plain`.
        numeric = [name for name in columns if name.partition(":")[0] in NUMBERS]
        rows = pd.read_csv(
            path,
            dtype={name: str for name in columns if name not in numeric},
            keep_default_na=False,
            na_values={name: [""] for name in numeric},
            low_memory=False,
        )
        for column, kind in rows.dtypes[numeric].items():
            if kind.kind not in "if":  # This raises, and names the cell that is no number.
                rows[column] = pd.to_numeric(rows[column].astype(str))
        return Scores(name, rows, header["signature"])
    except (OSError, ValueError, KeyError, csv.Error) as error:
        raise InputError(f"{path}: unreadable ({error}). Run `dvc repro`.") from None
