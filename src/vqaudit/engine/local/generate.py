"""Filling traces from transformers' own `generate`."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from vqaudit.engine.local.trace import Trace


def generate_into(traces: Sequence[Trace], generate: Callable[..., Any], **inputs: Any) -> None:
    """Decode a batch greedily, one row a trace."""
    steps = 0

    def follow_traces(token_ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        """Record each step. Logits go back untouched, unless a reply is replayed or cut off."""
        nonlocal steps
        steps += 1
        for trace, row in zip(traces, logits, strict=True):
            if not trace.finished:
                trace.step(row)
            if len(trace.token_ids) < steps:
                row[trace.vocabulary.end_ids[0]] = torch.inf
            elif trace.request.forced:
                row[trace.token_ids[-1]] = torch.inf
        return logits

    generate(
        **inputs,
        do_sample=False,
        num_beams=1,
        max_new_tokens=max(len(t.request.forced) or t.request.max_new_tokens for t in traces),
        logits_processor=[follow_traces],
    )
