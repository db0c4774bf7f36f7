"""`vqaudit run`."""

import os
import shutil
from pathlib import Path
from typing import Annotated

import typer

from vqaudit.errors import some_of
from vqaudit.progress import notice


def run(
    model: Annotated[str, typer.Option(help="A name in params.yaml, a hub id or a folder.")],
    data: Annotated[str, typer.Option(help="A catalogue name, or your CSV or JSONL table.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The answer file, in JSON lines.")],
    condition: Annotated[
        str, typer.Option(help="direct, reason, or a name in params.yaml.")
    ] = "direct",
    limit: Annotated[int | None, typer.Option(min=1, help="Answer the first N items.")] = None,
) -> None:
    """Have a model answer a data set. Run it again to resume, or after any change."""
    from vqaudit.cli.names import data_named, model_named, prompt_named
    from vqaudit.engine import runner
    from vqaudit.engine.model import open_model
    from vqaudit.engine.store import read_answers
    from vqaudit.params import params_here

    params = params_here()
    dataset, prompt = data_named(data, params), prompt_named(condition, params)
    requests = [prompt.request(item.id, item.question) for item in dataset.items]
    runner.check_inputs(requests[:limit], out)
    if blind := [request.id for request in requests if not request.media]:
        notice(f"{data}: id {some_of(blind)} has no `image`, and is asked as text alone.")
    # A table is recorded relative to the answers, so that the two can be moved together.
    source = os.path.relpath(dataset.table, out.parent) if dataset.table else dataset.source
    name = Path(model).resolve().name if Path(model).is_dir() else model
    labels = runner.Labels(name, Path(source).as_posix(), condition)
    earlier = {runner.Labels(a.model, a.data, a.condition) for a in read_answers(out)} - {labels}
    if earlier:
        kept = shutil.copy(out, out.with_name(f"{out.name}.previous"))
        notice(f"{out}: holds another run, which is copied to {kept}.")
    answers = runner.run(open_model(model_named(model, params)), requests, out, labels, limit=limit)
    truncated = sum(answer.stop == "length" for answer in answers)
    notice(f"{out}: {len(answers):,} answers, {truncated:,} cut off at the token limit.")
