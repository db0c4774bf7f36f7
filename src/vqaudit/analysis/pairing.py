"""Making sure that runs can be compared item by item."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vqaudit.data.kinds import option_meant
from vqaudit.data.rows import SYNONYMS, plain_name
from vqaudit.data.wording import wording
from vqaudit.errors import InputError, some_of
from vqaudit.records import Item
from vqaudit.scoring.runs import Run
from vqaudit.scoring.scores import Scores
from vqaudit.scoring.tokens import standard_tokens


def check_paired(runs: Sequence[Run], *, common: bool) -> None:
    """Refuse runs over different items, or in which one id means two things."""
    seen: dict[str, tuple[Run, Item]] = {}
    for run in runs:
        for item in run.data.items:
            earlier, other = seen.setdefault(item.id, (run, item))
            if other is not item and _essence(other) != _essence(item):
                raise InputError(
                    f"{run.path}: item {item.id} has another question, reference or cluster than "
                    f"in {earlier.path}. Make the ids agree, or name one --data for both."
                )
    answered = {id_ for run in runs for id_ in run.responses}
    if not answered.intersection(*(run.responses for run in runs)):
        raise InputError(f"{some_of([str(r.path) for r in runs])}: share no item. Check the ids.")
    for run in runs:
        if not common and (lacking := sorted(answered - run.responses.keys())):
            raise InputError(
                f"{run.path}: has no answer for id {some_of(lacking)}, which another run has. "
                "Complete it, or pass --common to compare on the items that all runs answered."
            )


def on_common_items(scored: Sequence[Scores]) -> list[Scores]:
    """Blank the scores of items that some run lacks, so that all pairs rest on the same items."""
    answered = [
        set(np.asarray(scores.rows["id"])[np.asarray(scores.rows["missing"]) == 0])
        for scores in scored
    ]
    shared = set.intersection(*answered)
    narrowed = []
    for scores in scored:
        if len(scores.rows) == len(shared):
            narrowed.append(scores)
            continue
        rows = scores.rows.copy()
        rows["missing"] = (~rows["id"].isin(shared)).astype(int)
        rows.loc[rows["missing"] == 1, scores.metrics] = float("nan")
        narrowed.append(replace(scores, rows=rows))
    return narrowed


def clustered_by(key: str, run: Run, scores: Scores) -> Scores:
    """Regroup a run's rows by a column or a tag; `none` makes every item its own cluster."""
    name = plain_name(key)
    column = next((column for column, names in SYNONYMS.items() if name in names), name)
    clusters = []
    for item in run.data.items:
        columns = {
            "none": item.id,
            "id": item.id,
            "cluster": item.cluster,
            "kind": item.kind,
            "image": " ".join(file.name for file in item.question.media),
            "question": " ".join(standard_tokens(item.question.text)),
            "wording": wording(item.question.text),
        }
        cluster = item.tags.get(name) or columns.get(column)
        if not cluster:
            choices = [name for name, value in {**columns, **item.tags}.items() if value]
            raise InputError(
                f"{run.data.source}, item {item.id}: has no `{key}` to cluster by. "
                f"Choose from {', '.join(choices)}."
            )
        clusters.append(cluster)
    rows = scores.rows.assign(cluster=clusters)
    return replace(scores, rows=rows, signature={**scores.signature, "cluster": name})


def _essence(item: Item) -> object:
    references = [standard_tokens(option_meant(r, item.question) or r) for r in item.references]
    return standard_tokens(item.question.text), sorted(references), item.cluster
