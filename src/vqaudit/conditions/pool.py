"""Choosing examples for a question from other items. No choice reads the question's references."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaudit.data.download import fetch
from vqaudit.data.kinds import commonest, option_meant
from vqaudit.data.pixels import picture_of
from vqaudit.data.wording import wording
from vqaudit.errors import InputError
from vqaudit.files import digest
from vqaudit.records import Example, File, Item

SPECIALTY_TAGS = ("speciality", "specialty", "location", "organ", "modality")
OUTLINE_SIDE = 16


class Pool:
    """Items that may be shown as examples. Ties are broken by a hash, and by no file's order."""

    def __init__(
        self, source: str, offered: Sequence[Item], asked: Sequence[Item], seed: int
    ) -> None:
        self._source, self._items, self._seed = source, offered, seed
        self._lots = np.array([_lot([seed, item.id]) for item in offered], dtype=np.uint64)
        self._wordings = [wording(item.question.text) for item in offered]
        self._likeness: dict[str, NDArray[np.float64]] = {}
        self._copies = _copies(_pictures(asked), _pictures(offered))

    def examples_for(self, item: Item, by: str, count: int) -> tuple[Example, ...]:
        """The closest first, each about another image."""
        keys: list[NDArray[Any]] = [] if by == "random" else [-self._alike_in_words(item)]
        if by == "image":
            keys.append(self._distances(item))
        chosen = tuple(islice(self._usable(item, keys, set()), count))
        if len(chosen) < count:
            raise InputError(
                f"{self._source}: has {len(chosen)} usable example(s) for item {item.id}, of "
                f"{count} wanted. Each must be about another image: add some, or lower `count`."
            )
        return chosen

    def noise_for(self, item: Item, beside: Sequence[Example], *, alike: bool) -> Example:
        """A random example of the item's specialty, or the one least like it of another."""
        tag = next((name for name in SPECIALTY_TAGS if item.tags.get(name)), None)
        if alike and not tag:
            raise InputError(
                f"{self._source}: item {item.id} has no specialty. Add a column with one of the "
                f"names {', '.join(SPECIALTY_TAGS)}."
            )
        same = np.array([bool(tag and o.tags.get(tag) == item.tags[tag]) for o in self._items])
        keys: list[NDArray[Any]] = [~same] if alike else [self._alike_in_words(item), same]
        taken = {file for example in beside for file in example.media}
        # Where a specialty has run out of images, the example comes from another.
        found = next((e for e in self._usable(item, keys, taken) if e not in beside), None)
        if found is None:
            raise InputError(f"{self._source}: has no example left for item {item.id}. Add some.")
        return found

    def _usable(self, item: Item, keys: list[NDArray[Any]], taken: set[File]) -> Iterator[Example]:
        """In the order of the keys, of which the last counts most."""
        own, words = set(item.question.media), wording(item.question.text)
        lots = self._lots * np.uint64(_lot([self._seed, "asked", item.id]))
        for place in np.lexsort([lots, *keys]):
            other = self._items[place]
            media = other.question.media
            repeats = any(file in own or own & self._copies.get(file, set()) for file in media)
            itself = not media and self._wordings[place] == words
            if not (repeats or itself or other.cluster == item.cluster or taken & set(media)):
                taken.update(media)
                yield _example(other)

    def _alike_in_words(self, item: Item) -> NDArray[np.float64]:
        """The share of words in common, and more than 1 for the same wording."""
        words = wording(item.question.text)
        if words not in self._likeness:
            ours = set(words.split())
            shares = {
                other: (other == words) + len(ours & theirs) / (len(ours | theirs) or 1)
                for other, theirs in self._word_sets.items()
            }
            self._likeness[words] = np.array([shares[other] for other in self._wordings])
        return self._likeness[words]

    @cached_property
    def _word_sets(self) -> dict[str, set[str]]:
        return {words: set(words.split()) for words in self._wordings}

    def _distances(self, item: Item) -> NDArray[np.int64]:
        """In whole numbers, so that every machine finds the same neighbours."""
        outlines, places = self._outlines
        ours = _outline(self._first_picture(item))
        return np.asarray(((outlines - ours) ** 2).sum(axis=1)[places])

    @cached_property
    def _outlines(self) -> tuple[NDArray[np.int64], list[int]]:
        files = [self._first_picture(item) for item in self._items]
        places = {file: place for place, file in enumerate(dict.fromkeys(files))}
        return np.array([_outline(file) for file in places]), [places[file] for file in files]

    def _first_picture(self, item: Item) -> File:
        if not item.question.media:
            raise InputError(
                f"{self._source}: item {item.id} has no image to be near. Use `by: wording`."
            )
        return item.question.media[0]


def _example(item: Item) -> Example:
    question, answer = item.question, commonest(item.references)[0]
    if option := option_meant(answer, question):
        answer = question.letters[question.options.index(option)]
    return Example(question.shown, question.media, answer)


def _lot(value: object) -> int:
    """Odd, so that multiplying by it shuffles the others."""
    return int(digest(value), 16) | 1


def _pictures(items: Sequence[Item]) -> tuple[File, ...]:
    return tuple(dict.fromkeys(file for item in items for file in item.question.media))


@lru_cache(maxsize=4)
def _copies(asked: tuple[File, ...], offered: tuple[File, ...]) -> Mapping[File, set[File]]:
    """For each offered picture, the asked ones that it repeats or neighbours, under any name."""
    if not (asked and offered):
        return {}
    from vqaudit.data.copies import find_copies  # Slow to import.

    fetch([*asked, *offered])
    found = find_copies(asked, offered).matches
    return {file: {match.of for match in matches} for file, matches in found.items()}


@lru_cache(maxsize=100_000)
def _outline(file: File) -> NDArray[np.int64]:
    grey = picture_of(file).convert("L").resize((OUTLINE_SIDE,) * 2, Image.Resampling.BOX)
    return np.asarray(grey, dtype=np.int64).ravel()
