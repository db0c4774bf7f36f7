"""How far a negation reaches: "no sign of a cyst" denies the cyst, "no change in it" does not."""

from vqaudit.scoring.grammar import DISMISSAL, EMPTY_NOUNS, MEDIA, NEGATION, pattern, stems_of

# "No clear indication of a cyst" denies the cyst, and nothing else.
PADDING = EMPTY_NOUNS | stems_of("indication obvious significant definite apparent trace")
SIGHTED = stems_of(
    """evident detected detectable appreciated demonstrated identifiable discernible included
    typical think believe find"""
)
END_OF_PHRASE = pattern(r" (?:in|on|of|to|from|within|at|around|that) ")
ADVERB = pattern(r"\b\w+ly (?=\w)")
# "No shadow to suggest a cyst" denies both.
POINTS_TO = pattern(r"\b(?:to|would|that) (?:suggest|indicate)|\b(?:suggestive|indicative) of")


def denies_something_else(clause: str, sought: frozenset[str]) -> bool:
    """Whether the negation in a clause bears on a word that is not among the stems sought."""
    negation = NEGATION.search(clause)
    if not negation or DISMISSAL.search(clause) or POINTS_TO.search(clause):
        return False
    for phrase in END_OF_PHRASE.split(clause[negation.end() :]):
        denied = stems_of(ADVERB.sub("", phrase)) - SIGHTED
        if not denied:
            return False  # "Is not seen" denies the subject.
        leads_on = stems_of(phrase.split()[-1]) & (PADDING | MEDIA)  # "No visual evidence of".
        if stems_of(phrase) & (sought - PADDING if leads_on else sought):
            return False
        if not leads_on:
            return True
    return False
