"""Judge accuracy, corrected by a person's labels."""

from typing import Any

from vqaudit.scoring.labels import Labels
from vqaudit.scoring.scores import Scores
from vqaudit.stats.correction import corrected_mean
from vqaudit.stats.intervals import ENOUGH_CLUSTERS

# Any stand-in for a missing verdict will do, since the labels correct it like any other error.
UNJUDGED = 0.5


def corrected_judge_accuracy(scores: Scores, labels: Labels) -> dict[str, Any]:
    """Estimate the share of the answers that the person would mark correct."""
    rows = scores.rows[scores.rows["missing"] == 0]
    verdicts = rows["judge_accuracy"].fillna(UNJUDGED)
    marks = rows["id"].map(dict(labels.marks))
    found = corrected_mean(verdicts, marks, rows["cluster"])
    # People skip the hard rows, so the interval has to hold whatever those would have been.
    skipped = rows["id"].isin(labels.skipped)
    ends = [
        found,
        *(corrected_mean(verdicts, marks.mask(skipped, mark), rows["cluster"]) for mark in (0, 1)),
    ]
    estimate: dict[str, Any] = {
        "value": found.value,
        "low": min(end.low for end in ends),
        "high": max(end.high for end in ends),
        "n": len(rows),
        "labelled": len(labels.marks),
        "skipped": len(labels.skipped),
        "disagreements": int(((marks - rows["judge_accuracy"]).abs() > 0.5).sum()),
    }
    if found.labelled_clusters < ENOUGH_CLUSTERS:
        estimate["rough"] = True
    if missing := len(scores.rows) - len(rows):
        total = found.value * len(rows)
        estimate["bounds"] = [total / len(scores.rows), (total + missing) / len(scores.rows)]
    return estimate
