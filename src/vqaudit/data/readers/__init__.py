"""The readers that the entries of `benchmarks.yaml` share."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from vqaudit.data.entries import Layout, Reader, Task
from vqaudit.data.readers.arrays import read_arrays
from vqaudit.data.readers.folder import Folder
from vqaudit.data.readers.mapped import read_mapped
from vqaudit.data.readers.nested import read_dialogues, read_patients, read_problems
from vqaudit.data.readers.texts import read_casimedicos, read_open_i, read_pubmedqa
from vqaudit.errors import InputError, some_of
from vqaudit.files import digest
from vqaudit.progress import notice
from vqaudit.records import Item

READERS: dict[Reader, Callable[[Folder, Layout, Task], Iterable[Item]]] = {
    "rows": read_mapped,
    "arrays": read_arrays,
    "problems": read_problems,
    "dialogues": read_dialogues,
    "patients": read_patients,
    "pubmedqa": read_pubmedqa,
    "casimedicos": read_casimedicos,
    "open-i": read_open_i,
}


def read_split(folder: Folder, layout: Layout, task: Task) -> list[Item]:
    """Read a split, and refuse one that is empty, repeats an id or is not the pinned one."""
    items = list(READERS[layout.reader](folder, layout, task))
    if not items:
        fault = "holds no item of this split"
    elif repeated := [id_ for id_, n in Counter(item.id for item in items).items() if n > 1]:
        fault = f"repeats the id {some_of(repeated)}"
    elif layout.items_hash and layout.items_hash != items_hash(items):
        fault = "does not hold the pinned items"
    else:
        if layout.size not in (None, len(items)):
            notice(
                f"{folder.name}: has {len(items):,} items and the published split {layout.size:,}, "
                "so scores are not comparable with published ones."
            )
        return items
    raise InputError(
        f"{folder.media(layout.files[0]).path}: {fault}. Replace it with the original. "
        f"{folder.access}"
    )


def items_hash(items: Sequence[Item]) -> str:
    """A SHA-256 of what was read from a file, whatever the bytes around it."""
    rows = [
        [item.id, item.question.hash, item.references, item.explanation, dict(item.tags)]
        for item in items
    ]
    return digest(rows, 64)
