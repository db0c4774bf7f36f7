"""The built-in prompts. Every item gets the same instruction, whatever its kind or reference."""

from dataclasses import dataclass, replace

from vqaudit.params import ConditionSettings
from vqaudit.records import YES_NO, Question, Request, Turn


@dataclass(frozen=True)
class Prompt:
    """An instruction, the room for a reply, and where in the reply the answer should stand."""

    instruction: str
    max_new_tokens: int
    marker: str = ""

    def request(self, item_id: str, question: Question) -> Request:
        """Put a question to a model."""
        return Request(
            id=item_id,
            subject=question.hash,
            turns=(Turn("user", question.shown, question.media, self.instruction),),
            max_new_tokens=self.max_new_tokens,
            choices=question.letters or YES_NO,
            marker=self.marker,
        )


PROMPTS = {
    "direct": Prompt("Answer in as few words as possible.", max_new_tokens=20),
    "minimal": Prompt("", max_new_tokens=50),
    "reason": Prompt(
        "First say what in the image bears on the question. "
        'Then write "Answer:" on a new line, followed by a word or a short phrase.',
        max_new_tokens=200,
        marker="Answer:",
    ),
    "structured": Prompt(
        "Work through four numbered lines.\n"
        "1. Modality: the kind of image.\n"
        "2. Anatomy: the part that it shows.\n"
        "3. Finding: one thing that bears on the question.\n"
        "4. Answer: a word or a short phrase.",
        max_new_tokens=200,
        marker="Answer:",
    ),
}


def prompt_for(settings: ConditionSettings) -> Prompt:
    """A built-in prompt with a study's changes applied."""
    changes = settings.model_dump(include={"instruction", "max_new_tokens"}, exclude_none=True)
    return replace(PROMPTS[settings.prompt], **changes)
