"""Invented files in the layout of each benchmark whose real files are not at hand."""

import csv
import io
import json
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from vqaudit.data.catalogue import CATALOGUE

ASKED = "Which organ?"
FOUR = ("liver", "spleen", "kidney", "lung")
LETTERED = dict(zip("ABCD", FOUR, strict=True))
OPS = {f"op{letter.lower()}": text for letter, text in LETTERED.items()}
CHOICES = {f"Choice {letter}": text for letter, text in LETTERED.items()}
INLINE = " ".join(f"({letter}) {text}" for letter, text in LETTERED.items())
NOT_DOWNLOADED = [name for name, e in CATALOGUE.items() if e.layouts and not e.downloads]


def png(shade):
    out = io.BytesIO()
    Image.new("L", (8, 8), shade).save(out, "PNG")
    return out.getvalue()


def embedded(shade):
    return {"bytes": png(shade), "path": "spleen.png"}


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def conversation(question, answer, **cells):
    turns = [{"from": "human", "value": question}, {"from": "gpt", "value": answer}]
    return {"conversations": turns, **cells}


def write(path, content):
    """Write rows, or the members of an archive, in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes | str):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    elif path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(content), path)
    elif path.suffix == ".npy":
        np.save(path, content)
    elif path.suffix == ".npz":
        np.savez(path, **content)
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, rows in content.items():
                archive.writestr(name, jsonl(rows))
    elif path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, content[0])
            writer.writeheader()
            writer.writerows(content)
    else:
        path.write_text(jsonl(content) if path.suffix == ".jsonl" else json.dumps(content))


VOLUME = np.linspace(0, 1, 4 * 8 * 8, dtype=np.float32).reshape(1, 4, 8, 8)
SLICES = {f"ct/1/{number}.png": png(number) for number in range(3)}
Q = {"question": ASKED}
XPERT = {"id": "x", "question": f"{ASKED}\nAnswer Choices: {INLINE}", "options": LETTERED}
M3D = {"Image Path": "v/1.npy", "Question": ASKED, **CHOICES, "Answer": "spleen"}
M3D_FILES = {"M3D_VQA_test5k.csv": [M3D | {"Answer Choice": "B"}], "v/1.npy": VOLUME}
RAD = {"VolumeName": "test_1_a_1.nii.gz", "Question": ASKED, "Answer": "spleen", **CHOICES}
RAD_FILES = {f"test/Task{task}_x/a.csv": [RAD | {"AnswerChoice": "B"}] for task in range(1, 7)} | {
    "volumes/test_1_a_1.npy": VOLUME
}
CLOSED_3D = conversation(
    f"<video>\n{ASKED} Choices: A. liver B. spleen C. kidney D. lung",
    "B. spleen",
    video=["ct/1"],
    Question_Type="CLOSED",
)
CASE = {"id": 7, **Q, **OPS, "answer_idx": "B", "explanation": "It is large.", "field": "Surgery"}

# Each asks which organ, offers the four, and has the spleen for its key and this many media.
CHOICE_LAYOUTS = {
    "medmcqa:validation": (0, {"data/validation-0.parquet": [{"id": "x", **Q, **OPS, "cop": 1}]}),
    "medxpertqa:text": (0, {"Text/test.jsonl": [XPERT | {"label": "B"}]}),
    "medxpertqa:mm": (
        2,
        {
            "MM/test.jsonl": [XPERT | {"label": "B", "images": ["a.png", "b.png"]}],
            "images/a.png": png(1),
            "images/b.png": png(2),
        },
    ),
    "pmc-vqa": (
        1,
        {
            "test_2.csv": [
                {"index": 1, "Figure_path": "PMC1_F1.png", "Caption": "A spleen", "Question": ASKED}
                | {f"Choice {letter}": f" {letter}: {text} " for letter, text in LETTERED.items()}
                | {"Answer": "B", "split": "test"}
            ],
            "figures/PMC1_F1.png": png(1),
        },
    ),
    "omnimedvqa": (
        1,
        {
            "QA_information/Open-access/a.json": [
                {"image_path": "Images/a.png", **Q, "gt_answer": "spleen"}
                | {f"option_{letter}": text for letter, text in LETTERED.items()}
            ],
            "Images/a.png": png(1),
        },
    ),
    "mmmu-med": (
        1,
        {
            f"{subject}/validation-0.parquet": [
                {"id": subject, **Q, "options": str(list(FOUR)), "answer": key, "image_2": None}
                | {"image_1": embedded(1), "question_type": "multiple-choice"}
            ]
            for subject, key in (("Art", "A"), ("Diagnostics_and_Laboratory_Medicine", "B"))
        },
    ),
    "medframeqa": (
        2,
        {
            "data/test-0.parquet": [
                {**Q, "options": FOUR, "correct_answer": "B", "image_3": None}
                | {"image_1": embedded(1), "image_2": embedded(2)}
            ]
        },
    ),
    "mmlu-pro-med": (
        0,
        {"mmlu_pro_test.json": [{"problem": ASKED, "choices": LETTERED, "answer": "B"}]},
    ),
    "mmlu-pro-med:health": (
        0,
        {
            "data/test-0.parquet": [
                {"question_id": 1, **Q, "options": FOUR, "answer": key, "category": category}
                for key, category in (("A", "law"), ("B", "health"))
            ]
        },
    ),
    "supergpqa-med": (
        0,
        {
            "SuperGPQA-all.jsonl": [
                {**Q, "options": FOUR, "answer_letter": key, "discipline": discipline}
                for key, discipline in (("A", "Law"), ("B", "Medicine"))
            ]
        },
    ),
    "jama:text": (0, {"cases.csv": [CASE]}),
    "m3d-vqa": (1, M3D_FILES),
    "m3d-vqa:medunieval": (1, {"M3D_test.json": [CLOSED_3D], **SLICES}),
    "3d-rad": (1, RAD_FILES),
    "3d-rad:medunieval": (1, {"Rad3D_test.json": [CLOSED_3D], **SLICES}),
}


OPEN_3D = conversation(f"<video>\n{ASKED}", "spleen", video=["ct/1"], Question_Type="OPEN")
OPEN_LAYOUTS = {
    "path-vqa": {"data/test-0.parquet": [{"image": embedded(1), **Q, "answer": "spleen"}]},
    "m3d-vqa:open": M3D_FILES,
    "m3d-vqa:medunieval": {"M3D_test.json": [OPEN_3D], **SLICES},
    "3d-rad:open": RAD_FILES,
    "surgeryvideoqa": {
        "test.jsonl": [{"video": "v_1.mp4", "video_id": "v", **Q, "answer": "spleen"}],
        "videos/v_1.mp4": b"",
    },
}


REPORT = "Clear lungs. Normal."
SECTIONS = {"findings": "Clear lungs.", "impression": "Normal."}
WRITTEN = conversation("<image>\nReport.", REPORT, image=["a.png"], video=["ct/1"])
REPORT_LAYOUTS = {
    "mimic-cxr": {"test.json": [{"image": ["a.png"], **SECTIONS}], "images/a.png": png(1)},
    "mimic-cxr:medunieval": {"mimic_test.json": [WRITTEN], "a.png": png(1)},
    "chexpert-plus": {"test.json": [{"image": "a.png", **SECTIONS}], "images/a.png": png(1)},
    "chexpert-plus:medunieval": {"chexpert_val.json": [WRITTEN], "a.png": png(1)},
    "amos-mm": {"amos_val_mrg_sft.json": [WRITTEN], **SLICES},
    "m3d-cap": {
        "M3D_Cap.json": {"train": [{}], "test": [{"image": "1/a.npy", "text": "1/text.txt"}]},
        "1/a.npy": VOLUME,
        "1/text.txt": f"{REPORT}\n",
    },
}


VIDEOS = (5, 11, 12, 17, 19, 26, 27, 31)
# The files, then each item's frame and key, and the numbers of options and of clusters.
FRAME_LAYOUTS = {
    "cholec80-vqa": (
        {
            f"Classification/{video}/{frame}_QA.txt": "How many tools?|2\r\n\r\n"
            for video in (1, *VIDEOS)
            for frame in (0, 25, 100, 110)
        },
        [(f"cropped_image/{video}/{frame}.png", "2") for video in VIDEOS for frame in (0, 100)],
        (13, 8),
    ),
    "endovis18-vqa": (
        {f"seq_{n}/vqa/Classification/frame007_QA.txt": "State?|Idle" for n in (1, 2, 5, 16)},
        [(f"seq_{n}/left_frames/frame007.png", "Idle") for n in (1, 5, 16)],
        (18, 3),
    ),
    "psi-ava-vqa": (
        {"Val/C3_phase.txt": "A/1.jpg|Phase?|LPAD\nA/2.jpg|Phase?|LPAI\nB/1.jpg|Phase?|LPAD"},
        [
            ("keyframes/A/1.jpg", "LPAD"),
            ("keyframes/A/2.jpg", "LPAI"),
            ("keyframes/B/1.jpg", "LPAD"),
        ],
        (11, 2),
    ),
}


# The number of classes in each, as the makers' package lists them.
CLASSES = {"path": 9, "derma": 7, "oct": 4, "retina": 5, "blood": 8, "tissue": 8}
CLASSES |= {"organa": 11, "organc": 11, "organs": 11}


def arrays(name, labels):
    images = np.arange(len(labels) * 18, dtype=np.uint8).reshape(-1, 2, 3, 3)
    return {f"{name}.npz": {"test_images": images, "test_labels": labels}}


def problem(id_, shades):
    return [
        {"problem_id": id_, "order": order, "image": shade and embedded(shade)}
        | {"question": f"Q{shade}", "answer": f"A{shade}", "speciality": "Radiology"}
        for order, shade in zip((10, 2, 1), shades, strict=True)
    ]


def dialogue(id_, roles, ideal=None):
    return {
        "prompt_id": id_,
        "prompt": [{"role": role, "content": f"Turn {n}"} for n, role in enumerate(roles)],
        "rubrics": [{"criterion": "Asks", "points": 5}, {"criterion": "Guesses", "points": -3}],
        "example_tags": ["theme:hedging", "other:x"],
        "ideal_completions_data": ideal and {"ideal_completion": ideal},
    }


def exam(key):
    return {**Q, "options": LETTERED, "answer_idx": key, "rationale": "It is large."}


HARD = "hard_2025-05-08-21-00-10.jsonl"
