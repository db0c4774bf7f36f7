"""The judge: a language model that rates, from 1 to 5, the answers that no rule settles.

It is one more client of the engine. Each case is one forward pass after a shared rubric, and the
rating is read from the probabilities of the five digits.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from vqaudit import versions
from vqaudit.engine.model import Model
from vqaudit.engine.runner import Labels, run
from vqaudit.errors import InputError
from vqaudit.files import digest
from vqaudit.params import JudgeSettings
from vqaudit.records import Answer, Request, Turn
from vqaudit.scoring.cases import Case

RATINGS = ("1", "2", "3", "4", "5")
RUBRIC = (
    "You mark answers to questions about an image. Compare the candidate with the reference, "
    "which is correct. Reply with one digit.\n"
    "5: it means the same as the reference.\n"
    "4: it is right, with a little more or less detail.\n"
    "3: part of it is right and part is wrong or missing.\n"
    "2: it is on the same subject, but names something else.\n"
    "1: it contradicts the reference, or does not answer."
)
# Written for this rubric; none comes from a data set.
EXAMPLES = (
    ("Which bone is broken?", "clavicle", "collarbone", "5"),
    ("Which gland is enlarged?", "thyroid", "pancreas", "1"),
    ("Which knee was replaced?", "left", "right knee", "1"),
    ("What is the man holding?", "umbrella", "a black umbrella", "4"),
    ("What does the scan reveal?", "gallstones and a cyst", "a cyst", "3"),
    ("What kind of tree is this?", "oak", "maple", "2"),
    ("What is wrong with the vessel?", "stenosis", "it is narrowed", "5"),
    ("Which test is this?", "mammogram", "black and white", "1"),
)


def judge_requests(cases: Iterable[Case]) -> list[Request]:
    """Make a request of each unsettled case, sorted so that neighbours share their beginnings."""
    preamble = [Turn("system", RUBRIC)]
    for question, reference, answer, rating in EXAMPLES:
        preamble += [Turn("user", _show(question, [reference], answer)), Turn("assistant", rating)]
    shown = sorted(
        (_show(case.item.question.text, case.accepted, case.answer), case.item.id)
        for case in cases
        if not case.mark.settled
    )
    return [
        Request(
            id_,
            digest([RUBRIC, EXAMPLES, text], 8),
            (*preamble, Turn("user", text)),
            1,
            choices=RATINGS,
        )
        for text, id_ in shown
    ]


def judge(
    model: Model, cases: Sequence[Case], out: Path, labels: Labels, known: Iterable[Answer] = ()
) -> list[Answer]:
    """Bring a file of verdicts up to date. Each distinct case is read once."""
    return run(model, judge_requests(cases), out, labels, known=known)


def ratings(cases: Sequence[Case], verdicts: Iterable[Answer], path: Path) -> dict[str, float]:
    """The expected rating of each judged item. A reply that is not a digit gives none."""
    subjects = {request.id: request.subject for request in judge_requests(cases)}
    expected = {}
    for verdict in verdicts:
        if subjects.get(verdict.id) != verdict.subject:
            raise InputError(
                f"{path}: the verdict on item {verdict.id} is about another answer or rubric. "
                "Run `dvc repro` to judge again."
            )
        if verdict.probabilities:
            weighted = sum(int(digit) * share for digit, share in verdict.probabilities.items())
            expected[verdict.id] = round(weighted / sum(verdict.probabilities.values()), 4)
    return expected


def judge_signature(settings: JudgeSettings) -> str:
    """Name the judge, its rubric's version and its threshold."""
    model = settings.model
    revision = f"@{model.revision[:8]}" if model.revision else ""
    return (
        f"{Path(model.source).name}{revision},{model.precision},"
        f"rubric-{versions.JUDGE},pass={settings.threshold:g}"
    )


def _show(question: str, references: Sequence[str], answer: str) -> str:
    # One line each, so that an answer cannot pose as another field; one case, so that more repeat.
    reference, candidate = (" ".join(t.lower().split()) for t in (" or ".join(references), answer))
    return f"Question: {' '.join(question.split())}\nReference: {reference}\nCandidate: {candidate}"
