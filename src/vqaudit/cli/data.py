"""`vqaudit datasets` and `fetch`."""

from typing import Annotated

import typer

from vqaudit.cli.display import show_table
from vqaudit.progress import notice


def datasets() -> None:
    """List the catalogue. Name a data set as NAME, NAME:SPLIT or NAME:SPLIT,n=1000,seed=0."""
    from vqaudit.data.catalogue import CATALOGUE

    show_table(
        ["Name", "Domain", "Splits, default first", "Licence"],
        ([name, e.domain, ", ".join(e.splits), e.licence] for name, e in CATALOGUE.items()),
        left=4,
    )


def fetch(
    name: Annotated[str | None, typer.Argument(help="By default, all of them.")] = None,
) -> None:
    """Download a data set and check its hashes. With no name, also all else that a study reads."""
    from vqaudit.data import download
    from vqaudit.data.catalogue import CATALOGUE, load_catalogued, training_sources
    from vqaudit.params_file import params_here

    sources = [name] if name else [f"{key}:{entry.splits[0]}" for key, entry in CATALOGUE.items()]
    if params := None if name else params_here():
        tested = [entry.source for entry in params.all_data.values()]
        sources += tested + [split for source in tested for split in training_sources(source)]
        theirs = [run.file for run in params.imported.runs.values()]
        for file in filter(None, [*theirs, *params.audits.values(), params.judge.compared_with]):
            download.published_answers(file)
    for source in dict.fromkeys(sources):
        data = load_catalogued(source)
        download.fetch(data.media)
        notice(f"{data.source}: {len(data.items):,} questions on {len(data.media):,} images.")
