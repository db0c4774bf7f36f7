"""Every number and finding in the prose. A sentence about results is written from the results."""

from collections import Counter
from pathlib import Path
from typing import Any

from vqaudit.conditions.prompts import prompt_for
from vqaudit.report.results import Results
from vqaudit.report.text import escape, interval, listed, points
from vqaudit.scoring.scores import METRICS
from vqaudit.stats.clusters import ALPHA
from vqaudit.stats.intervals import ENOUGH_CLUSTERS


def variables(results: Results) -> dict[str, Any]:
    """The content of `_variables.yml`."""
    params, settings = results.params, results.params.statistics
    primary = results.tests(results.primary_family)
    verdicts = Counter(test["verdict"] for test in primary)

    def total(count: str) -> str:
        return f"{sum(run[count] for run in results.runs):,}"

    return {
        "study": {
            "models": listed([escape(results.model_label(name)) for name in params.models]),
            "data_sets": str(len(params.data)),
            "questions": f"{sum(facts['items'] for facts in results.data.values()):,}",
            "protocol": params.protocol,
            "primary": METRICS[settings.primary].lower(),
        },
        "answers": {name: total(name) for name in ("n", "truncated", "unreadable", "unsettled")},
        "judge": {
            "model": escape(Path(params.judge.model.source).name),
            "threshold": f"{params.judge.threshold:g}",
        },
        "bertscore": {
            "model": escape(Path(params.bertscore.source).name),
            "layer": str(params.bertscore.layer),
        },
        "statistics": {
            "draws": f"{settings.draws:,}",
            "margin": f"{100 * settings.margin:g}",
            "alpha": f"{ALPHA:g}",
            "enough_clusters": str(ENOUGH_CLUSTERS),
            "families": listed(
                [
                    f"{METRICS[family.metric].lower()} ({len(results.tests(name))} tests)"
                    for name, family in settings.families.items()
                ]
            ).replace("f1", "F1"),
        },
        "tests": {
            "all": str(len(primary)),
            "significant": str(verdicts["better"] + verdicts["worse"]),
            "equivalent": str(verdicts["equivalent"]),
            "inconclusive": str(verdicts["inconclusive"]),
        },
        "findings": {
            "prompts": _prompts(results),
            "medical": _ranges(results, settings.primary),
            "closed": _ranges(results, "closed_accuracy"),
            "open": _ranges(results, "open_accuracy"),
            "judge": _judge_gain(results),
            "significant": _significant(primary),
            "agreement": _agreement(results),
        },
    }


def _prompts(results: Results) -> str:
    prompts = {name: prompt_for(entry) for name, entry in results.params.conditions.items()}
    return " ".join(
        f"Under the *{escape(name)}* condition each question is followed by "
        f"“{escape(prompt.instruction)}” and replies are cut off at {prompt.max_new_tokens} tokens."
        for name, prompt in prompts.items()
    )


def _ranges(results: Results, metric: str) -> str:
    """The lowest and highest score on each medical set that is large enough to speak of."""
    estimates = results.estimates
    medical = [name for name, facts in results.data.items() if facts["domain"] == "medical"]
    chosen = estimates[(estimates["metric"] == metric) & estimates["data"].isin(medical)]
    phrases = []
    for title, rows in chosen[~chosen["rough"]].groupby("title", sort=False):
        low, high = points(rows["value"].min()), points(rows["value"].max())
        span = f"{low}%" if low == high else f"between {low}% and {high}%"
        phrases.append(f"{span} on {escape(str(title))}")
    return ", and ".join(phrases) or "not measured on a medical data set of useful size"


def _judge_gain(results: Results) -> str:
    """What the judge's passes add. An unjudged answer adds nothing."""
    gains = []
    for metrics in (run["metrics"] for run in results.runs if "judge_accuracy" in run["metrics"]):
        judged, ruled = (metrics[name] for name in ("judge_accuracy", "accuracy"))
        gains.append(judged["value"] * judged["n"] / ruled["n"] - ruled["value"])
    return f"{points(min(gains))} to {points(max(gains))} points" if gains else "nothing"


def _significant(tests: list[dict[str, Any]]) -> str:
    sentences = []
    for test in tests:
        if test["verdict"] not in ("better", "worse"):
            continue
        sign = 1 if test["verdict"] == "better" else -1
        ahead, behind = (test["first"], test["second"])[::sign]
        sentences.append(
            f"{escape(ahead)} is ahead of {escape(behind)} on {escape(test['title'])} by "
            f"{points(sign * test['difference'])} points "
            f"({interval(*sorted([sign * test['low'], sign * test['high']]))})."
        )
    return " ".join(sentences) or "No model is significantly ahead of another."


def _agreement(results: Results) -> str:
    verdicts: dict[tuple[str, ...], set[str]] = {}
    for test in results.comparisons:
        pair = (test["data"], test["condition"], test["a"], test["b"])
        verdicts.setdefault(pair, set()).add(test["verdict"])
    return f"{sum(len(found) > 1 for found in verdicts.values())} of {len(verdicts)}"
