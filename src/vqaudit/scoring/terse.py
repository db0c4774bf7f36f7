"""Reading yes or no from a bare answer that has neither word, such as "Absent".

Marking calls this, not extraction, since "Absent" may be the very reference of another item.
"""

import re

from vqaudit.scoring.grammar import NEGATION, pattern, stems_of
from vqaudit.scoring.questions import Asked

SYNONYMS = {
    **dict.fromkeys(["true", "yep", "yeah", "对", "对的"], "yes"),
    **dict.fromkeys(["false", "nope", "不对"], "no"),
}
REPORT = pattern(
    r"(?:(?P<label>[\w -]+?):? )??(?P<word>(?:not )?(?:present|seen|visible)|absent|none"
    r"|positive|negative|(?<=: )(?:yes|no))(?: for (?P<object>[\w -]+))?"
)
ASKS_PRESENCE = re.compile(
    r"\b(?:there|any|shows?|contains?|ha(?:ve|s)|evidence|signs?|presen(?:t|ce)|seen?|visible)\b"
)
ASKS_ABSENCE = re.compile(r"\b(?:absent|missing)\b")
# A "negative" film is a healthy one, so the word could mean either answer.
ASKS_HEALTH = re.compile(r"\b(?:normal|healthy|unremarkable|clear|intact|ok|okay|fine)\b")
PLACE = re.compile(r"(?<!evidence)(?<!sign)(?<!signs)(?<!presence) (?:in|on|of|within|at) ")


def terse_polarity(answer: str, asked: Asked) -> str | None:
    """Yes or no, if a word or a line of a report gives one to this question."""
    text = answer.lower().strip(" .!。")
    if text in SYNONYMS:
        return SYNONYMS[text]
    if not (report := REPORT.fullmatch(text)):
        return None
    word = report["word"]
    if thing := " ".join(filter(None, (report["label"], report["object"]))):
        # "Lung: present" does not answer "Is there a nodule in the lung?".
        sought = stems_of(PLACE.split(asked.text)[0])
        if not (stems_of(thing) <= asked.stems and stems_of(thing) & sought):
            return None
    found = word in ("present", "seen", "visible", "positive", "yes")
    if word in ("positive", "negative") and (test := re.search("positive|negative", asked.text)):
        return "yes" if word == test[0] else "no"
    if ASKS_ABSENCE.search(asked.text) and word in ("present", "absent", "not present"):
        return "no" if found else "yes"
    if any(wording.search(asked.text) for wording in (ASKS_ABSENCE, ASKS_HEALTH, NEGATION)):
        return None
    if ASKS_PRESENCE.search(asked.text) or (word == "negative" and not thing):
        return "yes" if found else "no"
    return None
