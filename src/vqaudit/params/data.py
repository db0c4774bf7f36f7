"""How `params.yaml` names a data set."""

from pathlib import PurePath
from typing import Literal

from vqaudit.data.catalogue import CATALOGUE, Entry, catalogue_name
from vqaudit.params.base import Settings

Domain = Literal["general", "medical"]


class DataSettings(Settings):
    """A data set from the catalogue, as `NAME[:SPLIT][,n=N][,seed=S]`, or the path of a table.

    A `restricted` one goes to no other machine without consent, and of its columns only the
    `tags` are stored. The other keys describe it to a reader, in place of the catalogue.
    """

    source: str
    restricted: bool | None = None
    tags: tuple[str, ...] = ()
    label: str | None = None
    domain: Domain | None = None
    credit: str | None = None
    licence: str | None = None

    @property
    def entry(self) -> Entry | None:
        """Its place in the catalogue, unless it is a table."""
        return CATALOGUE.get(catalogue_name(self.source))

    @property
    def is_restricted(self) -> bool:
        """A table is unless it is said not to be. What the catalogue restricts always is."""
        if self.entry:
            return self.entry.restricted or bool(self.restricted)
        return self.restricted is not False

    @property
    def title(self) -> str:
        """Its name for a reader, whatever the split or the sample."""
        return self.label or (self.entry.title if self.entry else PurePath(self.source).stem)

    @property
    def field(self) -> str:
        """Its domain. A table is taken to be medical."""
        return self.domain or (self.entry.domain if self.entry else "medical")

    @property
    def maker(self) -> str:
        """Whom to credit."""
        return self.credit or (self.entry.credit if self.entry else "This study's own table")

    @property
    def terms(self) -> str:
        """Its licence."""
        return self.licence or (self.entry.licence if self.entry else "not stated")
