"""What each stage of `dvc.yaml` does."""

from vqaudit.analysis.study import study_statistics
from vqaudit.conditions.condition import requests_under
from vqaudit.data.catalogue import DataSet
from vqaudit.data.check import describe
from vqaudit.engine.model import open_model
from vqaudit.engine.runner import Labels, run
from vqaudit.engine.store import read_answers
from vqaudit.files import write_json
from vqaudit.layout import STATISTICS, RunName, data_check, run_names, side_runs
from vqaudit.params import Params
from vqaudit.progress import notice
from vqaudit.records import Request
from vqaudit.scoring.bertscore import bertscore_signature, read_bertscores, write_bertscores
from vqaudit.scoring.cases import Case, mark_run
from vqaudit.scoring.judge import judge, judge_signature, ratings
from vqaudit.scoring.protocols import PROTOCOLS
from vqaudit.scoring.runs import read_run
from vqaudit.scoring.scores import Extra, Scores, score_run, write_scores
from vqaudit.study.pins import load_pinned


def check_stage(params: Params, data: str) -> None:
    """Fetch and decode a data set, and record its counts."""
    facts = describe(load_pinned(params, data))
    write_json(data_check(data), facts)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in facts["kinds"].items())
    notice(
        f"{facts['title']}: {facts['items']:,} questions ({kinds}) on {facts['images']:,} images, "
        f"{facts['questions_an_image']['mean']:.1f} an image."
    )


def infer_stage(params: Params, name: RunName) -> None:
    """Have a model answer a data set."""
    data = items_of(params, name, load_pinned(params, name.data))
    model = open_model(params.models[name.model])
    model.keeps_features = name.data in params.controls.data | params.prompts.data
    labels = Labels(name.model, data.source, name.condition)
    run(model, requests_of(params, name, data), name.answers, labels)


def judge_stage(params: Params, name: RunName) -> None:
    """Judge what no rule settles. A case that another run has had judged is not read again."""
    data = load_pinned(params, name.data)
    others = (other for other in run_names(params) if other.data == name.data and other != name)
    known = [verdict for other in others for verdict in read_answers(other.verdicts)]
    labels = Labels("judge", data.source, name.condition)
    judge(open_model(params.judge.model), _cases(params, name, data), name.verdicts, labels, known)


def bertscore_stage(params: Params, name: RunName) -> None:
    """Compute BERTScore for a run."""
    cases = _cases(params, name, load_pinned(params, name.data))
    write_bertscores(cases, params.bertscore, name.bertscores)


def score_stage(params: Params, name: RunName) -> None:
    """Write a run's score rows."""
    write_scores(scores_of(params, name, load_pinned(params, name.data)), name.scores)


def statistics_stage(params: Params) -> None:
    """Write every interval and test."""
    write_json(STATISTICS, study_statistics(params))


def requests_of(params: Params, name: RunName, data: DataSet) -> list[Request]:
    """What a run's model is asked."""
    return requests_under(params.all_conditions[name.condition], data)


def items_of(params: Params, name: RunName, data: DataSet) -> DataSet:
    """The part of a data set that a run covers."""
    subset = side_runs(params).get(name)
    whole = subset is None or subset.images == "all"
    return data if whole else data.of_images(subset.images, subset.seed)


def scores_of(params: Params, name: RunName, data: DataSet) -> Scores:
    """Score a run from its stored answers, verdicts and BERTScores. Needs no model."""
    answered, protocol = read_run(name.answers, data), PROTOCOLS[params.protocol]
    cases = mark_run(answered, protocol)
    judged = Extra(
        ratings(cases, read_answers(name.verdicts), name.verdicts),
        judge_signature(params.judge),
        params.judge.threshold,
    )
    encoded = Extra(
        read_bertscores(cases, params.bertscore, name.bertscores),
        bertscore_signature(params.bertscore),
    )
    return score_run(answered, protocol, cases, judged, encoded)


def _cases(params: Params, name: RunName, data: DataSet) -> list[Case]:
    return mark_run(read_run(name.answers, data), PROTOCOLS[params.protocol])
