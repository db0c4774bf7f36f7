"""Time the engine against transformers' `generate` loop, and measure its peak memory.

Run it with nothing else running: `python benchmarks/engine.py`. Both sides get whole SLAKE test
images, float32, one tile an image and 20 new tokens. Both read the image files while timed; neither
is timed loading weights. It prints JSON, and exits 1 if the two sides' tokens differ.
"""

import json
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from vqaudit.conditions.prompts import PROMPTS
from vqaudit.data.catalogue import load_catalogued
from vqaudit.data.download import fetch
from vqaudit.engine.model import open_model
from vqaudit.engine.runner import Labels, run
from vqaudit.params import ModelSettings
from vqaudit.progress import notice
from vqaudit.records import Request

TIMED_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
MEMORY_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
EVERY_NTH_IMAGE = 8  # 12 of the 96 English test images, in file order.
BATCH_SIZES = (1, 2, 4, 8, 16)
TRIAL_QUESTIONS = 16
RUNS = 3

Tokens = list[tuple[int, ...]]


def workload() -> tuple[list[str], list[Request], Request]:
    """The images' names, their requests, and a request about another image to warm up on."""
    items = load_catalogued("slake").items
    images = list(dict.fromkeys(item.cluster for item in items))[::EVERY_NTH_IMAGE]
    chosen = [item for item in items if item.cluster in images]
    other = next(item for item in items if item.cluster not in images)
    *requests, warm_up = (PROMPTS["direct"].request(i.id, i.question) for i in [*chosen, other])
    fetch(file for request in [*requests, warm_up] for file in request.media)
    return images, requests, warm_up


def time_engine(source: str, requests: list[Request], warm_up: Request) -> tuple[float, Tokens]:
    """Time a whole run with cold caches: fingerprints, replies and the answer file."""
    model = open_model(ModelSettings(source=source, precision="float32"))
    model.reply([warm_up])
    with TemporaryDirectory() as folder:
        started = time.perf_counter()
        answers = run(model, requests, Path(folder) / "a.jsonl", Labels(source, "slake", "direct"))
        return time.perf_counter() - started, [answer.token_ids for answer in answers]


class GenerateLoop:
    """The usual way, written against transformers alone."""

    def __init__(self, source: str) -> None:
        self.processor = AutoProcessor.from_pretrained(source, do_image_splitting=False)
        self.processor.tokenizer.padding_side = "left"
        self.network = AutoModelForImageTextToText.from_pretrained(source, dtype=torch.float32)
        self.network.to("cuda" if torch.cuda.is_available() else "cpu")

    def time(self, requests: list[Request], batch_size: int) -> tuple[float, Tokens]:
        """Time the loop at one batch size."""
        started = time.perf_counter()
        tokens = []
        for start in range(0, len(requests), batch_size):
            tokens += self._generate(requests[start : start + batch_size])
        return time.perf_counter() - started, tokens

    @torch.inference_mode()
    def _generate(self, batch: list[Request]) -> Tokens:
        texts = [f"{r.turns[0].text}\n{r.turns[0].instruction}" for r in batch]
        chats = [
            [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": text}]}]
            for text in texts
        ]
        inputs = self.processor(
            text=self.processor.apply_chat_template(chats, add_generation_prompt=True),
            images=[[Image.open(request.media[0].path).convert("RGB")] for request in batch],
            padding=True,
            return_tensors="pt",
        ).to(self.network.device)
        output = self.network.generate(
            **inputs, do_sample=False, max_new_tokens=batch[0].max_new_tokens
        )
        end = self.network.generation_config.eos_token_id
        rows = output[:, inputs["input_ids"].shape[1] :].tolist()
        return [tuple(row[: row.index(end) + 1] if end in row else row) for row in rows]


def peak_gigabytes() -> float:
    """The peak resident memory of a process that loads the larger model and runs the workload."""
    _, requests, warm_up = workload()
    time_engine(MEMORY_MODEL, requests, warm_up)
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def main() -> int:
    """Measure memory, find the loop's best batch size, then time both sides in turn."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        gigabytes = pool.submit(peak_gigabytes).result()
    notice(f"Peak memory: {gigabytes:.2f} GB")

    images, requests, warm_up = workload()
    loop = GenerateLoop(TIMED_MODEL)
    loop.time([warm_up], 1)
    trial = requests[:TRIAL_QUESTIONS]
    trials = {size: loop.time(trial, size)[0] / len(trial) for size in BATCH_SIZES}
    best = min(trials, key=trials.__getitem__)
    notice(f"Seconds a question by batch size: {trials}")

    engine_seconds, loop_seconds, equal = [], [], []
    for _ in range(RUNS):
        seconds, ours = time_engine(TIMED_MODEL, requests, warm_up)
        engine_seconds.append(seconds)
        seconds, theirs = loop.time(requests, best)
        loop_seconds.append(seconds)
        equal.append(sum(a == b for a, b in zip(ours, theirs, strict=True)))
        notice(f"Engine {engine_seconds[-1]:.1f} s, loop {seconds:.1f} s, {equal[-1]} equal")
    figures = {
        "images": images,
        "questions": len(requests),
        "loop_seconds_a_question_by_batch_size": trials,
        "loop_seconds": loop_seconds,
        "engine_seconds": engine_seconds,
        "speed_up": median(loop_seconds) / median(engine_seconds),
        "equal_replies": min(equal),
        "peak_gigabytes": gigabytes,
    }
    print(json.dumps(figures, indent=1))
    return int(min(equal) < len(requests))


if __name__ == "__main__":
    sys.exit(main())
