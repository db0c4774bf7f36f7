"""A condition: a prompt, and the image that goes with it."""

from dataclasses import replace

from vqaudit.conditions.prompts import PROMPTS, prompt_for
from vqaudit.conditions.swapping import derangement
from vqaudit.data.catalogue import DataSet
from vqaudit.params import ConditionSettings
from vqaudit.records import Request

CONDITIONS = {name: ConditionSettings.model_validate({"prompt": name}) for name in PROMPTS} | {
    "no-image": ConditionSettings(prompt="direct", image="none"),
    "swapped": ConditionSettings(prompt="direct", image="swapped"),
    "swapped-alike": ConditionSettings(
        prompt="direct", image="swapped", within=("modality", "organ")
    ),
}


def requests_under(condition: ConditionSettings, data: DataSet) -> list[Request]:
    """What a model is asked about each item."""
    prompt = prompt_for(condition)
    swaps = (
        derangement(data, condition.within, condition.seed) if condition.image == "swapped" else {}
    )
    requests = []
    for item in data.items:
        own = item.question.media
        shown = () if condition.image == "none" else swaps.get(own, own)
        request = prompt.request(item.id, replace(item.question, media=shown))
        # The answer is still joined to the item that it will be marked against.
        requests.append(replace(request, subject=item.question.hash))
    return requests
