"""The chat completions format: a request as JSON, and JSON as a reply."""

import io
import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, Field, NonNegativeInt, TypeAdapter, ValidationError

from vqaudit.data.pixels import picture_of
from vqaudit.engine.endpoint.confidence import Step, confidence, picked
from vqaudit.engine.endpoint.transport import RequestError
from vqaudit.records import File, Reply, Request, Turn

# The most that OpenAI and vLLM list, the most that some others do, and none.
CANDIDATES = (20, 5, 0)
FILTERED = re.compile(r'"code"\s*:\s*"(?:content_filter|content_policy_violation)"')
# The server gave up, so whatever text came is not the model's whole reply.
ABANDONED = ("abort", "error", "insufficient_system_resource")
CUT_OFF = ("length", "max_tokens", "model_length")
STEPS = TypeAdapter(list[Step])


@dataclass(frozen=True)
class Dialect:
    """What servers differ in. None of it changes a reply's text."""

    candidates: int = CANDIDATES[0]
    limit_field: str = "max_tokens"

    def after(self, complaint: str) -> "Dialect | None":
        """The dialect to try when a server has rejected this one, if its words suggest any."""
        if self.limit_field == "max_tokens" and "max_completion_tokens" in complaint:
            return replace(self, limit_field="max_completion_tokens")
        if self.candidates and re.search("log.?prob", complaint, re.IGNORECASE):
            return replace(self, candidates=CANDIDATES[CANDIDATES.index(self.candidates) + 1])
        return None

    def fields(self, request: Request) -> dict[str, object]:
        """Greedy decoding, with the log-probabilities that the server gives."""
        asked = {"logprobs": True, "top_logprobs": self.candidates} if self.candidates else {}
        return {"temperature": 0, self.limit_field: request.max_new_tokens, **asked}


def data_url(file: File) -> str:
    """The decoded pixels alone: no file name, DICOM header or EXIF leaves the machine."""
    image, buffer = picture_of(file), io.BytesIO()
    image.info.clear()
    image.save(buffer, "PNG", compress_level=1)
    return f"data:image/png;base64,{b64encode(buffer.getvalue()).decode()}"


def messages(request: Request, url_of: Callable[[File], str]) -> list[dict[str, object]]:
    """Images stand before the text, so that the questions about one share a prefix."""
    return [{"role": turn.role, "content": _content(turn, url_of)} for turn in request.turns]


def _content(turn: Turn, url_of: Callable[[File], str]) -> object:
    text = "\n".join(filter(None, [turn.text, turn.instruction]))
    images = [{"type": "image_url", "image_url": {"url": url_of(file)}} for file in turn.media]
    return [*images, {"type": "text", "text": text}] if images else text


class _Part(BaseModel):
    type: str
    text: str = ""
    refusal: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: Any = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def read_reply(request: Request, document: object) -> tuple[Reply, list[Step]]:
    """The reply in a server's JSON, and the log-probabilities that came with it."""
    try:
        completion = _Completion.model_validate(document)
    except ValidationError:
        raise RequestError("not a chat completion") from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    if choice.finish_reason in ABANDONED:
        raise RequestError("abandoned by the server")
    text, refusal = _words(choice.message)
    counts = {"tokens": usage.completion_tokens, "prompt_tokens": usage.prompt_tokens}
    facts: dict[str, Any] = {"text": refusal or text, "token_ids": (), **counts}
    if refusal or choice.finish_reason == "content_filter":
        return Reply(**facts, stop="refused"), []
    steps = _steps(choice.logprobs)
    if request.picks and steps:
        return Reply(**facts | picked(request.choices, steps[0])), steps
    at_limit = (usage.completion_tokens or 0) >= request.max_new_tokens
    cut_off = choice.finish_reason in CUT_OFF if choice.finish_reason else at_limit
    if not text.strip():
        return Reply(**facts, stop="length" if cut_off else "empty"), []
    sure = confidence(request, text, steps)
    return Reply(**facts, **sure, stop="length" if cut_off else "end"), steps


def unanswered(error: RequestError) -> Reply:
    """What is stored for a request that brought no reply. Some filters refuse with an error."""
    if not error.transient and FILTERED.search(error.said):
        return Reply(text="", stop="refused", token_ids=())
    return Reply(text="", stop="failed", token_ids=(), error=error.reason)


def _words(message: _Message) -> tuple[str, str]:
    """The text and the refusal. Half a surrogate pair, which JSON allows, could not be stored."""
    text, refusal = message.content or "", message.refusal or ""
    if not isinstance(text, str):
        refusal += "".join(part.refusal for part in text)
        text = "".join(part.text for part in text if part.type == "text")
    return text.encode(errors="replace").decode(), refusal.encode(errors="replace").decode()


def _steps(logprobs: Any) -> list[Step]:
    """Log-probabilities in another form cost the confidence, and not the reply."""
    try:
        return STEPS.validate_python(logprobs["content"])
    except (TypeError, KeyError, ValidationError):
        return []
