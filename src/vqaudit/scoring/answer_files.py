"""Other tools' files of answers, as rows with our column names."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from string import ascii_lowercase

from vqaudit.data.formats import Record
from vqaudit.data.rows import Row, as_text, plain_name, records_in, require_column, rows_of
from vqaudit.data.table import distinct
from vqaudit.errors import InputError

# What VLMEvalKit writes in place of a reply when a request fails.
FAILED_REQUEST = "Failed to obtain answer"
# From the least processed to the most. lmms-eval leaves out one that equals the next.
LMMS_REPLIES = ("raw_resps", "resps", "filtered_resps")
LMMS_IDS = ("qid", "question_id", "id")
LMMS_TAGS = ("answer_type", "modality", "content_type", "language")


def read_answer_rows(path: Path) -> list[Row]:
    """Read a table of answers. A tool's layout is known by its columns."""
    records = records_in(path)
    columns = {name for _, cells in records for name in cells}
    if {"doc_id", "filtered_resps"} <= columns:
        records = _lmms_eval(path, records)
    elif columns == {"question_id", "answer"}:
        records = [(place, _official_vqa(cells)) for place, cells in records]
    elif {"index", "prediction"} <= set(map(plain_name, columns)):
        records = _vlmevalkit(records, columns)
    rows = rows_of(path, records)
    require_column(path, rows, "prediction")
    return rows


def _official_vqa(cells: Mapping[str, object]) -> dict[str, object]:
    """In the challenge's results format, `answer` is the model's."""
    return {"id": cells.get("question_id"), "prediction": cells.get("answer")}


def _vlmevalkit(records: Sequence[Record], columns: set[str]) -> list[Record]:
    """Options stand in the columns A, B and so on."""
    named = {plain_name(column): column for column in columns}
    letters = [named[letter] for letter in takewhile(named.__contains__, ascii_lowercase)]
    letters, reply = letters if len(letters) > 1 else [], named["prediction"]
    converted = []
    for place, cells in records:
        row = {name: value for name, value in cells.items() if name not in letters}
        if FAILED_REQUEST in as_text(row.get(reply)):
            row[reply] = None
        options = [as_text(cells.get(letter)) for letter in letters]
        while options and not options[-1]:
            options.pop()
        if options:
            # The kit reads its tables with pandas, which blanks the option "None". A gap would
            # shift the letters after it.
            row["options"] = [option or "(blank)" for option in options]
        converted.append((place, row))
    return converted


def _lmms_eval(path: Path, records: Sequence[Record]) -> list[Record]:
    samples = [(place, _lmms_sample(f"{path}, {place}", cells)) for place, cells in records]
    # In some tasks several questions share an id.
    if len({as_text(sample.get("id")) for _, sample in samples}) < len(samples):
        for _, sample in samples:
            sample.pop("id", None)
        distinct(rows_of(path, samples), "doc_id")
    return samples


def _lmms_sample(place: str, cells: Mapping[str, object]) -> dict[str, object]:
    """Recent logs drop the document, but a task's own records often repeat its id and labels."""
    doc = cells.get("doc")
    doc = doc if isinstance(doc, dict) else {}
    sources = [doc, *(value for value in cells.values() if isinstance(value, dict))]

    def first(*names: str) -> object:
        found = (source.get(name) for source in sources for name in names)
        return next((value for value in found if isinstance(value, str) and value), None)

    reply = next((cells[name] for name in LMMS_REPLIES if cells.get(name) is not None), None)
    while isinstance(reply, list):
        if len(reply) > 1:
            raise InputError(
                f"{place}: holds {len(reply)} replies. Give the log of a `generate_until` task "
                "with one reply to each question."
            )
        reply = reply[0] if reply else None
    row = {
        "id": first(*LMMS_IDS),
        "doc_id": cells.get("doc_id"),
        "question": doc.get("question"),
        "answer": _lmms_references(cells.get("target"), doc),
        "image": first("img_name", "image_path"),
        "cluster": first("image_id"),
    } | {tag: first(tag) for tag in LMMS_TAGS}
    if not row["question"] and (prompt := as_text(cells.get("input"))):
        lines = [line for line in prompt.splitlines() if line.strip()]
        asking = (line for line in lines if "?" in line or "？" in line)
        row |= {"question": next(asking, lines[0]), "full_prompt": prompt}
    return {name: value for name, value in row.items() if value} | {"prediction": reply}


def _lmms_references(target: object, doc: Mapping[str, object]) -> object:
    if isinstance(answers := doc.get("answers"), list):
        return [entry.get("answer") if isinstance(entry, dict) else entry for entry in answers]
    # Where the document has no such field, the kit logs the field's name as the target.
    return None if target == "answer" else target
