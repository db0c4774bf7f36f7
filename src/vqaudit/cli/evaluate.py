"""`vqaudit score` and `vqaudit compare`."""

from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vqaudit.cli import endpoint_options as options
from vqaudit.cli.display import AsJson, print_json, show_comparisons, show_summary
from vqaudit.errors import InputError, some_of
from vqaudit.progress import notice

if TYPE_CHECKING:
    from vqaudit.cli.names import Remote
    from vqaudit.params import Params
    from vqaudit.scoring.labels import Labels
    from vqaudit.scoring.on_demand import Scorers
    from vqaudit.scoring.runs import Run
    from vqaudit.scoring.scores import Scores

AnswerFile = Annotated[Path, typer.Argument(help="Answers from `run`, or a table of predictions.")]
Data = Annotated[
    str | None,
    typer.Option(help="A catalogue name or a table, if the answers neither hold nor name theirs."),
]
ProtocolName = Annotated[
    str, typer.Option(help="standard, plain, vqa, reference-study, medevalkit or lmms-eval.")
]
Judge = Annotated[
    str | None,
    typer.Option(help="Add judge_accuracy: a hub id, a folder, an endpoint's URL, or `study`."),
]
Threshold = Annotated[
    float | None, typer.Option(help="The judge's pass mark: the study's for its judge, else 4.")
]
Reading = Annotated[
    str | None, typer.Option(help="How the judge's rating is read: logits or generated.")
]
BertScore = Annotated[
    str | None, typer.Option(help="Add bertscore: roberta-base or roberta-large.")
]
Umls = Annotated[
    Path | None, typer.Option(help="Your MRCONSO.RRF, for concept scores in place of HPO.")
]
RateScore = Annotated[bool, typer.Option("--ratescore", help="Add RaTEScore for reports.")]
RateScoreFolders = Annotated[
    tuple[str, str] | None,
    typer.Option(
        metavar="ENTITIES EMBEDDINGS", help="Add RaTEScore, with these folders as its two models."
    ),
]


def score(
    file: AnswerFile,
    data: Data = None,
    protocol: ProtocolName = "standard",
    judge: Judge = None,
    threshold: Threshold = None,
    reading: Reading = None,
    bertscore: BertScore = None,
    umls: Umls = None,
    ratescore: RateScore = False,
    ratescore_models: RateScoreFolders = None,
    model_name: options.JudgeName = None,
    send_restricted: options.SendRestricted = False,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    retries: options.Retries = None,
    text_metrics: Annotated[
        bool, typer.Option("--text-metrics", help="Add ROUGE-1, -2 and -L, METEOR and corpus BLEU.")
    ] = False,
    labels: Annotated[
        Path | None,
        typer.Option(help="Add corrected_judge_accuracy: a file from `sheet`, with your labels."),
    ] = None,
    items: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write each item's scores to this CSV.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score one file of answers, with 95% cluster bootstrap intervals."""
    from vqaudit.analysis.labels import corrected_judge_accuracy
    from vqaudit.analysis.summary import summarise
    from vqaudit.cli.exports import write_items
    from vqaudit.cli.names import Remote
    from vqaudit.params import Resampling
    from vqaudit.params_file import params_here

    if labels and not judge:
        raise InputError(f"{labels}: labels correct a judge. Name one with --judge.")
    params = params_here()
    (run,) = read_runs([file], data, params)
    inputs = {path.resolve() for path in (file, run.data.table, labels) if path}
    if items and items.resolve() in inputs:
        raise InputError(f"{items}: is one of the inputs. Choose another file for --items.")
    # Before the judge runs, so that a slip in the sheet shows at once.
    marks = _read_labels(labels, run) if labels else None
    remote = Remote(model_name, send_restricted, concurrency, timeout, retries)
    scorers = _scorers(bertscore, umls, ratescore, ratescore_models)
    (scores,) = _score([run], protocol, judge, threshold, reading, scorers, params, remote)
    if text_metrics:
        scores = _with_text_metrics(scores, run, protocol)
    summary = summarise(scores, Resampling())
    if run.faults:
        summary["faults"] = dict(run.faults)
    if marks:
        summary["metrics"]["corrected_judge_accuracy"] = corrected_judge_accuracy(scores, marks)
        summary["signature"] += f"|labels:{marks.signature}"
    if items:
        write_items(scores, items)
    (print_json if as_json else show_summary)(summary)


def compare(
    files: Annotated[list[Path], typer.Argument(help="Two or more files of answers.")],
    data: Data = None,
    protocol: ProtocolName = "standard",
    metric: Annotated[
        str, typer.Option(help="Any metric that `score` can print, except those of a whole run.")
    ] = "accuracy",
    cluster: Annotated[
        str | None, typer.Option(help="A column or tag to resample by, or `none`.")
    ] = None,
    margin: Annotated[float, typer.Option(help="The margin of equivalence, a fraction.")] = 0.03,
    common: Annotated[
        bool, typer.Option("--common", help="Use only the items that all runs answered.")
    ] = False,
    judge: Judge = None,
    threshold: Threshold = None,
    reading: Reading = None,
    bertscore: BertScore = None,
    umls: Umls = None,
    ratescore: RateScore = False,
    ratescore_models: RateScoreFolders = None,
    model_name: options.JudgeName = None,
    send_restricted: options.SendRestricted = False,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    retries: options.Retries = None,
    as_json: AsJson = False,
) -> None:
    """Test every pair of runs by cluster permutation, with Holm's correction."""
    from vqaudit.analysis.comparison import compare_family, require_item_scores, unequal_precision
    from vqaudit.analysis.pairing import check_paired, clustered_by, on_common_items
    from vqaudit.analysis.summary import signature
    from vqaudit.cli.names import Remote
    from vqaudit.params import Resampling
    from vqaudit.params_file import params_here
    from vqaudit.scoring.metrics import TEXT_METRICS

    require_item_scores(metric)
    if len(files) < 2:
        raise InputError(f"{files[0]}: there is nothing to compare it with. Give a second file.")
    if not 0 < margin < 1:
        raise InputError(f"--margin {margin}: give a fraction between 0 and 1, such as 0.03.")
    params, resampling = params_here(), Resampling(margin=margin)
    runs = read_runs(files, data, params)
    check_paired(runs, common=common)
    remote = Remote(model_name, send_restricted, concurrency, timeout, retries)
    scorers = _scorers(bertscore, umls, ratescore, ratescore_models)
    scored = _score(runs, protocol, judge, threshold, reading, scorers, params, remote)
    if metric in TEXT_METRICS:
        scored = [_with_text_metrics(*pair, protocol) for pair in zip(scored, runs, strict=True)]
    if cluster:
        scored = [clustered_by(cluster, *pair) for pair in zip(runs, scored, strict=True)]
    fields = {
        key: "+".join(dict.fromkeys(scores.signature.get(key, "none") for scores in scored))
        for key in scored[0].signature
    }
    pairs = list(combinations(on_common_items(scored), 2))
    comparisons = compare_family(pairs, metric, resampling, sensitivity=True)
    for comparison, (a, b) in zip(comparisons, combinations(runs, 2), strict=True):
        comparison |= unequal_precision(a.precision, b.precision)
    result = {"comparisons": comparisons, "signature": signature(fields, resampling)}
    (print_json if as_json else show_comparisons)(result)


def read_runs(files: list[Path], data: str | None, params: "Params | None") -> list["Run"]:
    """Read files of answers, and join them to the data set that `--data` names, if any."""
    from vqaudit.cli.names import data_named
    from vqaudit.scoring.runs import read_run

    dataset = data_named(data, params) if data else None
    return [read_run(file, dataset) for file in files]


def _read_labels(path: Path, run: "Run") -> "Labels":
    from vqaudit.scoring.labels import read_labels

    labels = read_labels(path, run)
    if labels.blank:
        notice(f"{path}: {len(labels.marks):,} answers have a label; {labels.blank:,} rows do not.")
    if labels.skipped:
        notice(
            f"{path}: {len(labels.skipped):,} answers were drawn before the last labelled one and "
            f"have no label (id {some_of(labels.skipped)}). The interval allows for all of them "
            "being right or all wrong. Label them to narrow it."
        )
    return labels


def _with_text_metrics(scores: "Scores", run: "Run", protocol: str) -> "Scores":
    from vqaudit.scoring.cases import mark_run
    from vqaudit.scoring.protocols import protocol_named
    from vqaudit.scoring.scores import with_text_metrics

    if "text" in scores.signature:
        return scores
    return with_text_metrics(scores, mark_run(run, protocol_named(protocol)))


def _scorers(
    encoder: str | None, umls: Path | None, ratescore: bool, folders: tuple[str, str] | None
) -> "Scorers":
    from vqaudit.params_experiments import RateScoreModels
    from vqaudit.scoring.on_demand import Scorers

    if umls and not umls.is_file():
        raise InputError(f"{umls}: no such file. Give the path of MRCONSO.RRF.")
    if folders:
        return Scorers(encoder, umls, RateScoreModels(entities=folders[0], embeddings=folders[1]))
    return Scorers(encoder, umls, RateScoreModels() if ratescore else None)


def _score(
    runs: list["Run"],
    protocol: str,
    judge: str | None,
    threshold: float | None,
    reading: str | None,
    scorers: "Scorers",
    params: "Params | None",
    remote: "Remote",
) -> list["Scores"]:
    from vqaudit.cli.names import judge_named
    from vqaudit.scoring.on_demand import score_on_demand
    from vqaudit.scoring.protocols import protocol_named

    if not judge and (threshold is not None or reading):
        raise InputError("--threshold and --reading: are a judge's settings. Add --judge.")
    if not judge and (remote.name or remote.settings):
        raise InputError("An endpoint's options are for the judge. Add --judge with its URL.")
    chosen = protocol_named(protocol)
    named = judge_named(judge, threshold, reading, params, remote) if judge else None
    return score_on_demand(runs, chosen, named, scorers, params)
