"""`vqaudit datasets`, `fetch` and `preview`."""

from pathlib import Path
from typing import Annotated

import typer

from vqaudit.cli.display import show_table
from vqaudit.errors import InputError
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
    """Download a data set and check its hashes."""
    from vqaudit.data import download
    from vqaudit.data.catalogue import CATALOGUE, load_catalogued

    for source in [name] if name else CATALOGUE:
        data = load_catalogued(source)
        download.fetch(data.media)
        notice(f"{data.source}: {len(data.items):,} questions on {len(data.media):,} images.")


def preview(
    media: Annotated[Path, typer.Argument(help="A picture or a single-frame DICOM file.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The PNG file to write.")],
) -> None:
    """Write the pixels that a model would be given, before its own resizing."""
    from vqaudit.data.pixels import load_image

    if out.resolve() == media.resolve():
        raise InputError(f"{out}: is the input. Choose another file for --out.")
    load_image(media).save(out, "PNG")
