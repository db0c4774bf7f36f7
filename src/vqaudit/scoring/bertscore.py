"""BERTScore for a run, stored by item and hash so that it is read back without torch."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from vqaudit import versions
from vqaudit.engine.model import require_torch
from vqaudit.errors import InputError
from vqaudit.files import cached_rows, digest, write_atomically
from vqaudit.params.study import BertScoreSettings
from vqaudit.scoring.cases import Case

FORMAT = "1"


def write_bertscores(cases: Sequence[Case], settings: BertScoreSettings, path: Path) -> None:
    """Bring the file up to date. An answer is scored against its nearest accepted reference."""
    scores = _stored(path)
    pending = [case for case in cases if _fingerprint(case, settings) not in scores]
    if pending:
        require_torch()
        from vqaudit.scoring.encoder import Encoder

        distinct = {pair for case in pending for pair in _pairs(case)}
        pairs = sorted(distinct, key=lambda pair: (max(map(len, pair)), pair))  # Little padding.
        f1 = dict(zip(pairs, Encoder(settings).f1(pairs), strict=True))
        for case in pending:
            scores[_fingerprint(case, settings)] = round(max(f1[p] for p in _pairs(case)), 5)
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["format", "id", "fingerprint", "f1"])
    for case in cases:
        fingerprint = _fingerprint(case, settings)
        writer.writerow([FORMAT, case.item.id, fingerprint, scores[fingerprint]])
    write_atomically(path, table.getvalue())


def read_bertscores(
    cases: Sequence[Case], settings: BertScoreSettings, path: Path
) -> dict[str, float]:
    """Each item's stored score, provided that it is of this answer and this encoder."""
    scores = _stored(path)
    fingerprints = {case.item.id: _fingerprint(case, settings) for case in cases}
    for id_, fingerprint in fingerprints.items():
        if fingerprint not in scores:
            raise InputError(f"{path}: has no score for the answer to item {id_}. Run `dvc repro`.")
    return {id_: scores[fingerprint] for id_, fingerprint in fingerprints.items()}


def bertscore_signature(settings: BertScoreSettings) -> str:
    """Name the encoder and its layer."""
    revision = f"@{settings.revision[:8]}" if settings.revision else ""
    return f"{Path(settings.source).name}{revision},layer={settings.layer},v{versions.BERTSCORE}"


def _pairs(case: Case) -> list[tuple[str, str]]:
    return [(" ".join(case.answer_words), " ".join(words)) for words in case.accepted_words]


def _fingerprint(case: Case, settings: BertScoreSettings) -> str:
    return digest([versions.BERTSCORE, settings.model_dump(), _pairs(case)], 12)


def _stored(path: Path) -> dict[str, float]:
    rows = cached_rows(path, FORMAT)
    return {row["fingerprint"]: float(row["f1"]) for row in rows}
