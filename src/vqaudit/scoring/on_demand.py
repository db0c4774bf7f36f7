"""Scoring outside a study. What the judge and the encoder compute is kept in the cache folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vqaudit.engine.endpoint.opening import open_endpoint, restricted_among
from vqaudit.engine.model import Model, open_model
from vqaudit.engine.runner import Labels
from vqaudit.engine.runner import run as run_model
from vqaudit.errors import InputError, some_of
from vqaudit.files import cache_folder, digest
from vqaudit.params.experiments import RateScoreModels
from vqaudit.params.study import BertScoreSettings, JudgeSettings, Params
from vqaudit.progress import notice
from vqaudit.records import Answer
from vqaudit.scoring.bertscore import bertscore_signature, read_bertscores, write_bertscores
from vqaudit.scoring.cases import Case, mark_run
from vqaudit.scoring.full import Judged, all_judge_requests, full_scores
from vqaudit.scoring.judge import Judge
from vqaudit.scoring.protocols import Protocol
from vqaudit.scoring.rated_reports import rate_reports, with_ratescore
from vqaudit.scoring.runs import Run
from vqaudit.scoring.scores import Extra, Scores

# The layers that BERTScore's authors tuned.
ENCODERS = {
    "roberta-base": BertScoreSettings(source="FacebookAI/roberta-base", layer=10),
    "roberta-large": BertScoreSettings(source="FacebookAI/roberta-large", layer=17),
}


class Scorers(NamedTuple):
    """BERTScore's encoder, a vocabulary in place of HPO, and RaTEScore's models."""

    encoder: str | None = None
    umls: Path | None = None
    ratescore: RateScoreModels | None = None


def score_on_demand(
    runs: Sequence[Run],
    protocol: Protocol,
    judge: Judge | None,
    scorers: Scorers,
    params: Params | None = None,
) -> list[Scores]:
    """Score runs by the rules, and by a judge, an encoder and RaTEScore if they are named."""
    encoder, umls, ratescore = scorers
    if encoder and encoder not in ENCODERS:
        raise InputError(f"--bertscore {encoder}: choose from {', '.join(ENCODERS)}.")
    marked = [mark_run(run, protocol) for run in runs]
    # The judge is done with, and out of memory, before the encoder is loaded.
    verdicts = _judged(runs, marked, protocol, judge, params) if judge else [None] * len(runs)
    scored = []
    for run, cases, judged in zip(runs, marked, verdicts, strict=True):
        encoded = None
        if encoder:
            settings, path = ENCODERS[encoder], _cached(run, protocol, encoder).with_suffix(".csv")
            write_bertscores(cases, settings, path)
            encoded = Extra(read_bertscores(cases, settings, path), bertscore_signature(settings))
        scores = full_scores(run, protocol, cases, judged, encoded, umls)
        if ratescore:
            path = _cached(run, protocol, "ratescore").with_suffix(".csv")
            rate_reports(cases, ratescore, path)
            scores = with_ratescore(scores, cases, ratescore, path)
        scored.append(scores)
    return scored


def open_judge(judge: JudgeSettings, restricted: Sequence[str]) -> Model:
    """Open the judge, if it may be sent this restricted data."""
    if judge.model.endpoint:
        return open_endpoint(judge.model, restricted, needs_logits=judge.reading == "logits")
    return open_model(judge.model)


def _judged(
    runs: Sequence[Run],
    marked: Sequence[Sequence[Case]],
    protocol: Protocol,
    judge: Judge,
    params: Params | None,
) -> Sequence[Judged | None]:
    model = open_judge(judge.settings, restricted_among((run.data for run in runs), params))
    name = f"{model.identity.get('endpoint', '')}{judge.settings.model.source}"
    known: list[Answer] = []
    found = []
    for run, cases in zip(runs, marked, strict=True):
        path = _cached(run, protocol, f"{name},{judge.settings.reading}").with_suffix(".jsonl")
        labels = Labels("judge", run.data.source, run.condition)
        requests = all_judge_requests(run, cases, judge.settings.reading)
        verdicts = run_model(model, requests, path, labels, known=known)
        known += verdicts
        if failed := [verdict.id for verdict in verdicts if verdict.stop == "failed"]:
            notice(
                f"{run.path}: the judge's requests for id {some_of(failed)} failed; these "
                "count as unjudged. Run this again to retry them."
            )
        found.append(Judged(judge, verdicts, path))
    return found


def _cached(run: Run, protocol: Protocol, scorer: str) -> Path:
    return cache_folder() / "scoring" / digest([str(run.path.resolve()), protocol.name, scorer])
