"""The adaptation chapter's account of the training itself: runs, curves and searches."""

from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from pydantic import BaseModel

from vqaudit import layout
from vqaudit.params.tuning import Recipe
from vqaudit.report.canvas import canvas, model_styles, show, show_nothing, styles
from vqaudit.report.markdown import print_table
from vqaudit.report.results import Results, read_result
from vqaudit.report.text import escape, listed, points, score, some
from vqaudit.report.tracing import tally, trace
from vqaudit.tuning.manifest import MANIFEST, METRICS, Manifest, SearchRecord, read_record

NONE = "This study tunes no model."
CURVE_POINTS = 30
Record = TypeVar("Record", Manifest, SearchRecord)


def runs(caption: str) -> None:
    """Each run's settings, and the validation score of the epoch that was kept."""
    results = Results.load()
    rows = [
        [
            escape(_label(results, name)),
            _method(manifest.recipe),
            f"{manifest.trainable / 1e6:.1f}",
            f"{manifest.peak_rate:.2g}",
            f"{manifest.train.items:,}",
            f"{manifest.best_epoch} of {manifest.epochs[-1].epoch}",
            f"{sum(epoch.seconds for epoch in manifest.epochs) / 60:.0f}",
            score(read_result(layout.tuning_run(name) / METRICS)["token_f1"]),
        ]
        for name, manifest in _manifests(results).items()
    ]
    headers = ["Run", "Method", "Weights (M)", "Peak rate", "Questions", "Epoch kept", "Minutes"]
    print_table("tuning", caption, [*headers, "Validation token F1"], rows, left=2)


def curves() -> None:
    """Training loss, in bins of steps, with the validation loss after each epoch."""
    results = Results.load()
    manifests = {_label(results, name): found for name, found in _manifests(results).items()}
    if not manifests:
        show_nothing()
        return
    sources = list(dict.fromkeys(manifest.train.source for manifest in manifests.values()))
    models = {
        _label(results, n): results.params.model_of_run(n) for n in results.params.tuning.runs
    }
    looks = styles(list(manifests)) | {n: model_styles(results)[m] for n, m in models.items() if m}
    figure, panels = canvas(2.7, len(sources))
    for label, manifest in manifests.items():
        panel, (colour, marker) = panels[sources.index(manifest.train.source)], looks[label]
        losses = np.array([step.loss for step in manifest.steps])
        reached = np.arange(1, len(losses) + 1) * len(manifest.epochs) / len(losses)
        bins = np.array_split(np.arange(len(losses)), min(CURVE_POINTS, len(losses)))
        panel.plot(*([values[b].mean() for b in bins] for values in (reached, losses)), c=colour)
        for epoch in manifest.epochs:
            panel.plot(epoch.epoch, epoch.loss, marker, color=colour, mec="white", zorder=3)
        panel.set(xlabel=f"Epochs of {manifest.train.source}", yscale="log")
    panels[0].set(ylabel="Loss for each answer token")
    panels[0].yaxis.set_major_formatter("{x:g}")
    panels[0].set_yticks(
        [t for t in (0.05, 0.1, 0.2, 0.5, 1, 2, 5) if _shown(t, panels[0].get_ylim())]
    )
    panels[0].minorticks_off()
    show(figure, looks, columns=2)


def trials(caption: str) -> None:
    """Every trial of every search."""
    columns = ("rate", "batch_size", "weight_decay", "rank", "alpha", "dropout")
    rows = []
    for name, record in _searches(Results.load()).items():
        for trial in record.trials:
            epoch = record.best_epoch(trial) if trial.epochs else None
            rows.append(
                [
                    escape(name),
                    "**best**" if trial is record.best else trial.state,
                    *(f"{trial.settings[c]:g}" if c in trial.settings else "" for c in columns),
                    *([f"{epoch.loss:.3f}", points(epoch.token_f1)] if epoch else ["", ""]),
                ]
            )
    headers = ["Search", "Trial", "Rate", "Batch", "Decay", "Rank", "Alpha", "Dropout"]
    print_table("trials", caption, [*headers, "Loss", "Token F1"], rows, left=2, grouped=1)


def findings(results: Results) -> dict[str, str]:
    """The sentences about training."""
    return {"splits": _splits(results), "seeds": _seeds(results), "search": _search(results)}


def _splits(results: Results) -> str:
    manifests = _manifests(results)
    by_data = {(m.train.source, m.validation.source): m for m in manifests.values()}
    sentences = [
        f"`{m.train.source}` gives {m.train.items:,} questions on {m.train.images:,} images, and "
        f"`{m.validation.source}` {m.validation.items:,} on {m.validation.images:,}."
        for m in by_data.values()
        if "`" not in m.train.source + m.validation.source
    ]
    if leaky := [escape(_label(results, n)) for n, m in manifests.items() if m.held_out_allowed]:
        sentences.append(f"**{listed(leaky)} trained on held-out images, which inflates scores.**")
    elif checked := dict.fromkeys(s for m in manifests.values() for s in m.checked_against):
        sentences.append(
            "No training image is a copy of a validation image, or of one in the test sets that "
            f"its run was checked against ({listed([escape(source) for source in checked])})."
        )
    return " ".join(sentences) or NONE


def _seeds(results: Results) -> str:
    if not results.params.tuning.runs:
        return NONE
    return (
        "Each interval describes one adapter, from one seed: **it leaves out the variance of "
        "training**, so another seed may fall outside it."
    )


def _search(results: Results) -> str:
    sentences = []
    for name, record in _searches(results).items():
        trials = [trial.settings for trial in record.trials]
        pruned = [trial for trial in record.trials if trial.state == "pruned"]
        by_loss = record.recipe.monitor == "loss"
        shared = ("rate", "batch_size", "weight_decay")
        users = [
            escape(_label(results, run))
            for run, manifest in _manifests(results).items()
            if all(getattr(manifest.recipe, key) == record.best.settings[key] for key in shared)
        ]
        sentences.append(
            f"The search *{escape(name)}* made {tally(trials)} trials, of which it pruned "
            f"{some(tally(pruned, trials))}, each on {record.train.images} training and "
            f"{record.validation.images} validation images, and chose by "
            f"{'loss' if by_loss else 'token F1'}. The best trial's rate, batch size and "
            "weight decay are used by "
            f"{listed(users) or 'no run'}."
        )
    return " ".join(sentences) or "This study has no search."


def _manifests(results: Results) -> dict[str, Manifest]:
    names = results.params.tuning.runs
    return {name: _traced(layout.tuning_run(name) / MANIFEST, Manifest) for name in names}


def _searches(results: Results) -> dict[str, SearchRecord]:
    names = results.params.tuning.searches
    return {name: _traced(layout.search_record(name), SearchRecord) for name in names}


def _traced(path: Path, form: type[Record]) -> Record:
    """A validated record, with each of its numbers traced to the file."""

    def inside(value: Any) -> Any:
        if isinstance(value, BaseModel):
            return value.model_copy(update=inside(dict(value)))
        if isinstance(value, dict):
            return {key: inside(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(inside, value))
        return trace(value, path.as_posix())

    return cast(Record, inside(read_record(path, form)))


def _label(results: Results, run: str) -> str:
    model = results.params.model_of_run(run)
    return results.model_label(model) if model else run


def _method(recipe: Recipe) -> str:
    if recipe.uses_lora:
        return f"{'QLoRA' if recipe.method == 'qlora' else 'LoRA'}, rank {recipe.rank}"
    return "Full" if recipe.method == "frozen-vision" else "Decoder"


def _shown(tick: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= tick <= limits[1]
