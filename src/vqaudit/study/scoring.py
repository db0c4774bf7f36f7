"""A run's score rows, from its stored answers, verdicts and BERTScores. Needs no model."""

from dataclasses import replace

import pandas as pd

from vqaudit.analysis.judge import study_judge
from vqaudit.data.catalogue import DataSet
from vqaudit.engine.store import read_answers
from vqaudit.layout import RunName, judged_runs
from vqaudit.params.study import Params
from vqaudit.scoring.bertscore import bertscore_signature, read_bertscores
from vqaudit.scoring.cases import mark_run
from vqaudit.scoring.protocols import PROTOCOLS
from vqaudit.scoring.runs import Run
from vqaudit.scoring.scores import Extra, Scores, protocol_columns, score_run
from vqaudit.study.restricted import kept_scores
from vqaudit.study.runs import run_of


def scores_of(params: Params, name: RunName, data: DataSet, *, download: bool = True) -> Scores:
    """Score a side study's run by rules; any other by the judge, BERTScore and every protocol."""
    run = run_of(params, name, data, download=download)
    return kept_scores(params.all_data[name.data], data, _scored(params, name, run))


def _scored(params: Params, name: RunName, run: Run) -> Scores:
    protocol = PROTOCOLS[params.protocol]
    cases, judged, encoded = mark_run(run, protocol), None, None
    if name not in judged_runs(params):
        return score_run(run, protocol, cases)
    if params.judge:
        judged = study_judge(params.judge).found(cases, read_answers(name.verdicts), name.verdicts)
    if encoder := params.bertscore:
        found = read_bertscores(cases, encoder, name.bertscores)
        encoded = Extra(found, bertscore_signature(encoder))
    scores = score_run(run, protocol, cases, judged, encoded)
    references = min(len(item.references) for item in run.data.items)
    columns: dict[str, list[float]] = {}
    for other in PROTOCOLS.values():
        if references >= other.least_references:
            marked = cases if other is protocol else mark_run(run, other)
            for metric, values in protocol_columns(run, other, marked).items():
                columns[f"{metric}:{other.name}"] = values
    return replace(scores, rows=pd.concat([scores.rows, pd.DataFrame(columns)], axis=1))
