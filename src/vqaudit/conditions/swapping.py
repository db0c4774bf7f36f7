"""Giving each question another question's image."""

from collections import defaultdict
from collections.abc import Sequence

from vqaudit.data.catalogue import DataSet
from vqaudit.errors import InputError
from vqaudit.files import digest
from vqaudit.progress import notice
from vqaudit.records import File

Media = tuple[File, ...]


def derangement(data: DataSet, within: Sequence[str], seed: int) -> dict[Media, Media]:
    """Map each image to another, so that each is still shown once and none keeps its place.

    The images of a group are ranked by a hash of seed and name, and each takes the next one's
    place. The result depends on neither the order of the items nor any library's random numbers.
    """
    swaps: dict[Media, Media] = {}
    for group in _groups(data, within):
        group.sort(key=lambda media: digest([seed, "swap", [file.name for file in media]]))
        swaps |= zip(group, group[1:] + group[:1], strict=True)
    return swaps


def _groups(data: DataSet, within: Sequence[str]) -> list[list[Media]]:
    pictured = [item for item in data.items if item.question.media]
    tag = next((name for name in within if any(i.tags.get(name) for i in pictured)), "")
    if within and not tag:
        raise InputError(
            f"{data.source}: has no `{'` or `'.join(within)}` to swap images within. "
            "Add such a column, or use the condition `swapped`."
        )
    values: dict[Media, set[str]] = defaultdict(set)
    for item in pictured:
        values[item.question.media].add(item.tags.get(tag, ""))
    if len(values) < 2:
        raise InputError(f"{data.source}: has no two images to swap. Add some.")
    groups: dict[str, list[Media]] = defaultdict(list)
    for media, found in values.items():
        groups[min(found - {""}, default="")].append(media)
    largest, *others = (groups[key] for key in sorted(groups, key=lambda k: (-len(groups[k]), k)))
    if alone := [group[0] for group in others if len(group) == 1]:
        notice(f"{data.source}: {len(alone)} image(s) alone in their {tag} are swapped across it.")
    return [largest + alone, *(group for group in others if len(group) > 1)]
