"""`published.yaml`: other people's figures, and the credits for data sets and models."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StrictFloat, StrictInt, StringConstraints, model_validator

from vqaudit.params.base import Name, Settings
from vqaudit.params.file import parse_settings
from vqaudit.report.tracing import PUBLISHED

PUBLISHED_FILE = Path(PUBLISHED)
# A key in the bibliography is written into Markdown as it stands, and into a table's label.
Key = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]


class Score(Settings):
    """One cell of a source's table, as a fraction. `caveat` names one of the source's."""

    model: str
    data: str
    metric: str
    value: StrictFloat = Field(ge=0, le=1)
    caveat: Name | None = None


class Source(Settings):
    """One publication's scores. `decimals` is how many it prints of a percentage."""

    title: str
    note: str = ""
    decimals: int = Field(default=1, ge=0, le=4)
    caveats: dict[Name, str] = Field(default={}, max_length=26)
    rows: tuple[Score, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _rows_make_a_table(self) -> Self:
        seen = set()
        for row in self.rows:
            cell = f"{row.metric} of {row.model} on {row.data}"
            if cell in seen:
                raise ValueError(f"gives the {cell} twice")
            if row.caveat and row.caveat not in self.caveats:
                raise ValueError(f"add `{row.caveat}` to `caveats`")
            seen.add(cell)
        return self


class Figure(Settings):
    """A single figure that prose cites: a whole number for a count, and else a fraction."""

    value: StrictInt | StrictFloat
    cite: Key
    what: str


class Credit(Settings):
    """Who made a data set."""

    maker: str
    cite: tuple[Key, ...] = ()


class ModelCredit(Credit):
    """Who made a model, and its terms."""

    licence: str


class Credits(Settings):
    """Data sets by their name in the catalogue; models by `source`, or by name if imported."""

    data: dict[str, Credit] = {}
    models: dict[str, ModelCredit] = {}


class Published(Settings):
    """All that a study quotes."""

    format: Literal[1]
    sources: dict[Key, Source] = {}
    figures: dict[Name, Figure] = {}
    credits: Credits = Credits()


def load_published(path: Path = PUBLISHED_FILE) -> Published:
    """Read and validate the file. A study without one quotes nothing."""
    if not path.is_file():
        return Published(format=1)
    return parse_settings(path.read_bytes(), path, Published, "docs/study.md")
