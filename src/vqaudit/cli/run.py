"""`vqaudit run`."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vqaudit.cli import endpoint_options as options
from vqaudit.errors import InputError, some_of
from vqaudit.progress import notice

if TYPE_CHECKING:
    from vqaudit.records import Answer


def run(
    model: Annotated[
        str,
        typer.Option(
            help="A name in params.yaml, a hub id, the folder of a model or an adapter, an "
            "endpoint's URL, or a baseline such as commonest."
        ),
    ],
    data: Annotated[str, typer.Option(help="A catalogue name, or your CSV or JSONL table.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The answer file, in JSON lines.")],
    condition: Annotated[
        str | None,
        typer.Option(
            help="A prompt (direct, reason, letter, likelihood, explain), a control (no-image, "
            "swapped), grid, slices, examples, or another in docs/experiments.md or params.yaml.",
            show_default="the data set's usual one",
        ),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Answer the first N items.")] = None,
    train: Annotated[
        str | None, typer.Option(help="Where examples and commonest answers are taken from.")
    ] = None,
    model_name: options.ModelName = None,
    send_restricted: options.SendRestricted = False,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    retries: options.Retries = None,
    ray: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Spread the work over this Ray cluster.",
            rich_help_panel=options.PANEL,
        ),
    ] = None,
) -> None:
    """Have a model answer a data set. Run it again to resume, or after any change."""
    from vqaudit.cli.names import (
        NO_MODEL,
        Remote,
        answerer_named,
        condition_named,
        data_named,
        remote_answerer,
        source_named,
    )
    from vqaudit.conditions.condition import requests_under, usual_condition
    from vqaudit.conditions.staging import recorded, with_source
    from vqaudit.engine import runner
    from vqaudit.engine.store import read_answers
    from vqaudit.params_file import params_here

    params = params_here()
    dataset = data_named(data, params)
    condition = condition or usual_condition(dataset)
    settings = condition_named(condition, params, data)
    if train and settings.examples:
        settings = with_source(settings, source_named(train, params))
    elif train and model not in ("commonest", "commonest-by-wording", "commonest-option"):
        raise InputError("--train: only examples and the commonest answers read it. Leave it out.")
    if model in NO_MODEL:
        settings = settings.model_copy(update={"image": "none"})
    requests = requests_under(settings, dataset)
    runner.check_inputs(requests[:limit], out)
    remote = Remote(model_name, send_restricted, concurrency, timeout, retries)
    elsewhere = remote_answerer(model, dataset, remote, ray, params)
    if left_out := len(dataset.items) - len(requests):
        notice(f"{data}: {left_out:,} problems do not suit {condition}, and are left out.")
    blind = [request.id for request in requests if not request.media]
    # A data set of text alone has no image to lack.
    if blind and settings.image != "none" and (dataset.table or len(blind) < len(requests)):
        notice(f"{data}: id {some_of(blind)} has no `image`, and is asked as text alone.")
    # A table is recorded relative to the answers, so that the two can be moved together.
    source = os.path.relpath(dataset.table, out.parent) if dataset.table else dataset.source
    name = model_name or (Path(model).resolve().name if Path(model).is_dir() else model)
    labels = runner.Labels(name, Path(source).as_posix(), condition, recorded(settings, out))
    earlier = {runner.Labels(a.model, a.data, a.condition) for a in read_answers(out)} - {labels}
    if earlier:
        kept = shutil.copy(out, out.with_name(f"{out.name}.previous"))
        notice(f"{out}: holds another run, which is copied to {kept}.")
    answerer = elsewhere or answerer_named(model, dataset, settings, train, params)
    answers = runner.run(answerer, requests, out, labels, limit=limit)
    notice(f"{out}: {_tally(answers)}")
    if failed := [answer.id for answer in answers if answer.stop == "failed"]:
        notice(
            f"{out}: {len(failed):,} requests failed (id {some_of(failed)}), and count as missing. "
            "Run this again to retry them."
        )
        raise typer.Exit(1)


def _tally(rows: Sequence["Answer"]) -> str:
    answers = [row for row in rows if row.stop != "failed"]
    stops = Counter(answer.stop for answer in answers)
    faults = "".join(f", {stops[stop]:,} {stop}" for stop in ("refused", "empty") if stops[stop])
    tally = f"{len(answers):,} answers, {stops['length']:,} cut off at the token limit{faults}."
    # Equal requests were sent once.
    counted = {a.fingerprint: a for a in answers if a.prompt_tokens is not None}.values()
    if counted:
        read = sum(answer.prompt_tokens or 0 for answer in counted)
        written = sum(answer.tokens or 0 for answer in counted)
        tally += f" {len(counted):,} requests took {read:,} tokens in and {written:,} out."
    if unsure := sum(answer.confidence is None for answer in answers):
        tally += f" {unsure:,} have no confidence."
    return tally
