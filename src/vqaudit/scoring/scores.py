"""Scores: one row for each item of a run. Every aggregate is derived from these rows."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from vqaudit.errors import InputError
from vqaudit.files import write_atomically, write_json
from vqaudit.scoring.cases import Case
from vqaudit.scoring.codes import answer_code, wording_code
from vqaudit.scoring.overlap import sentence_bleu, token_f1
from vqaudit.scoring.protocols import Protocol
from vqaudit.scoring.published.kinds import CLOSED_KINDS
from vqaudit.scoring.runs import Run
from vqaudit.scoring.tokens import stems
from vqaudit.scoring.vqa import LEAST_REFERENCES, vqa_accuracy

FORMAT = 1
METRICS = {
    "accuracy": "Accuracy",
    "closed_accuracy": "Closed accuracy",
    "closed_accuracy_recall": "Closed accuracy by recall",
    "open_accuracy": "Open accuracy",
    "exact_match": "Exact match",
    "token_f1": "Token F1",
    "token_recall": "Token recall",
    "open_f1": "Open F1",
    "open_precision": "Open precision",
    "open_recall": "Open recall",
    "normalised_f1": "Normalised F1",
    "bleu": "BLEU",
    "vqa_accuracy": "VQA accuracy",
    "bertscore": "BERTScore",
    "judge_accuracy": "Judge accuracy",
}
# Pinned under every protocol, in columns such as `accuracy:plain`.
PROTOCOL_METRICS = ("accuracy", "token_f1")
FLAGS = ("missing", "truncated", "unreadable", "unsettled")
MEASURES = ("judge_rating", "confidence", "has_marker", "reply_words")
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
        return [name for name in METRICS if name in self.rows and self.rows[name].notna().any()]

    @property
    def stops(self) -> str:
        """`recorded`, or `inferred` where `truncated` marks only replies that look cut off."""
        return self.signature.get("stops", "recorded")

    def rows_for(self, metric: str) -> pd.DataFrame:
        """The rows to which a metric applies, answered or not."""
        closed = self.rows["kind"].isin(CLOSED_KINDS)
        subsets = {"closed": closed, "open": ~closed}
        prefix = metric.partition("_")[0]
        return self.rows[subsets[prefix]] if prefix in subsets else self.rows


def score_run(
    run: Run,
    protocol: Protocol,
    cases: Sequence[Case],
    ratings: Extra | None = None,
    bertscores: Extra | None = None,
) -> Scores:
    """Compute every metric for every item. An unanswered item gets a row with no scores."""
    has_crowd = all(len(item.references) >= LEAST_REFERENCES for item in run.data.items)
    ratings = ratings or _ratings_in_file(run, protocol)
    found = {}
    for case in cases:
        row = found[case.item.id] = _rule_scores(case)
        row["answer_code"] = answer_code(case.item.id, case.answer_words)
        response = run.responses[case.item.id]
        row["reply_words"] = len(response.text.split())
        if protocol.measure:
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
    unanswered = dict.fromkeys(FLAGS, 0) | {"missing": 1}
    rows = pd.DataFrame(
        {"id": item.id, "cluster": item.cluster, "kind": item.kind}
        | {"wording": wording_code(item.question.text)}
        | found.get(item.id, unanswered)
        | {TAG_PREFIX + name: value for name, value in item.tags.items()}
        for item in protocol.items(run.data)
    )
    order = ["id", "cluster", "wording", "kind", *FLAGS, *METRICS, *MEASURES, "answer_code"]
    columns = [name for name in order if name in rows]
    signature = {
        "data": f"{run.data.source}@{run.data.hash[:8]}",
        "condition": run.condition,
        "protocol": protocol.signature,
        "judge": ratings.signature if ratings else "none",
        "stops": run.stops,
    } | ({"bertscore": bertscores.signature} if bertscores else {})
    return Scores(str(run.path), rows[columns + [n for n in rows if n not in order]], signature)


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
    return {
        "missing": 0,
        "truncated": int(case.truncated),
        "unreadable": int(not case.mark.readable),
        "unsettled": int(not case.mark.settled),
        "accuracy": case.mark.credit,
        subset: case.mark.credit,
        "exact_match": float(case.answer in case.accepted or (bool(words) and words in references)),
        "token_f1": max(token_f1(words, reference) for reference in references),
        "normalised_f1": max(token_f1(stems(words), stems(reference)) for reference in references),
        "bleu": sentence_bleu(" ".join(words), tuple(map(" ".join, references))),
    }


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
        rows = pd.read_csv(path, dtype=str, keep_default_na=False)
        for column in rows:
            # A metric under another protocol is written as in `accuracy:plain`.
            if str(column).partition(":")[0] in (*FLAGS, *METRICS, *MEASURES):
                rows[column] = pd.to_numeric(rows[column])
        return Scores(name, rows, header["signature"])
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{path}: unreadable ({error}). Run `dvc repro`.") from None
