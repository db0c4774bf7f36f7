"""Rate a few known-answer probes with the study's judge, to choose its threshold.

`python benchmarks/judge.py` prints how many right and wrong answers pass at each threshold. The
probes are model-written and model-labelled, and come from no data set. They are too few to measure
the judge's error.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from vqaudit.data.catalogue import DataSet
from vqaudit.engine.model import open_model
from vqaudit.engine.runner import Labels
from vqaudit.params import load_params
from vqaudit.records import Item, Question
from vqaudit.scoring.cases import mark_run
from vqaudit.scoring.judge import judge, ratings
from vqaudit.scoring.protocols import PROTOCOLS
from vqaudit.scoring.runs import Response, Run

THRESHOLDS = (3.0, 3.5, 4.0)
# Question, reference, answer, and whether the answer is right.
PROBES = [
    ("Which organ is shown?", "kidney", "renal", True),
    ("Which organ is shown?", "kidney", "liver", False),
    ("Which organ is shown?", "kidney", "left kidney", True),
    ("Which organ is shown?", "kidney", "brain", False),
    ("Which region is this?", "chest", "thorax", True),
    ("Which region is this?", "chest", "leg", False),
    ("Which region is this?", "abdomen", "belly", True),
    ("Which region is this?", "abdomen", "head", False),
    ("Which modality is it?", "CT", "computed tomography", True),
    ("Which modality is it?", "CT", "mri", False),
    ("Which modality is it?", "CT", "dark", False),
    ("Which modality is it?", "X-ray", "radiograph", True),
    ("Where is the mass?", "left lung", "right lung", False),
    ("Where is the mass?", "left lung", "in the lung on the left", True),
    ("Where is the mass?", "left lung", "center", False),
    ("What is the finding?", "cardiomegaly", "enlarged heart", True),
    ("What is the finding?", "cardiomegaly", "pneumonia", False),
    ("What is the finding?", "cardiomegaly", "none", False),
    ("What is he riding?", "bicycle", "bike", True),
    ("What is he riding?", "bicycle", "horse", False),
    ("What drink is it?", "coca cola", "coke", True),
    ("What drink is it?", "coca cola", "pepsi", False),
]


def main() -> None:
    """Judge the probes and count the passes."""
    items = [Item(str(n), str(n), Question(p[0]), (p[1],), "open") for n, p in enumerate(PROBES)]
    responses = {str(n): Response(probe[2]) for n, probe in enumerate(PROBES)}
    run = Run(Path("probes"), DataSet("probes", "Probes", items), "none", responses)
    cases = mark_run(run, PROTOCOLS["standard"])
    with TemporaryDirectory() as folder:
        path, model = Path(folder) / "verdicts.jsonl", open_model(load_params().judge.model)
        rated = ratings(cases, judge(model, cases, path, Labels("judge", "probes", "none")), path)
    for truth, name in ((True, "right"), (False, "wrong")):
        found = [rating for id_, rating in rated.items() if PROBES[int(id_)][3] == truth]
        passes = ", ".join(f"{sum(r >= t for r in found)} at {t}" for t in THRESHOLDS)
        print(f"Of {len(found)} {name} answers, the judge passes {passes}.")


if __name__ == "__main__":
    main()
