"""Finding the answer in a Chinese sentence, which has no spaces to split at."""

import re

from vqaudit.scoring.tokens import HAN

CHINESE = re.compile(f"[{HAN}]")
POLAR = re.compile(r"吗|是否|能否|有无|(.)[不没]\1")
OPENING = re.compile(r"^(?:根据|从|在|因此|所以|综上)[^，,]{0,20}[，,]")
VERB = re.compile(r"位于|属于|显示[了的]?是?|包[含括]了?|(?<![还但])是|(?<![因作行])为|(?<!没)有")
NEGATION = re.compile(r"[不没未无非]")
ABNORMAL = re.compile(r"异常|病变")
NORMAL = re.compile(r"正常|健康")
COUNT = re.compile(r"(?:\d+|[零一二两三四五六七八九十]+)(?=[个只处条块根颗种张])")
DENIED = re.compile(r"(没有|未见到?|未发现|不存在|不是|不|无)?(.*)")
EITHER = re.compile(r"([^，,：:是]+)[，,]?还是([^，,？?。呢]+)")
FILLER = set("这那张幅该图片像中里的了吗是否有在个一，,？? ")


def chinese_answer(sentence: str, question: str) -> str:
    """Yes or no to a yes/no question, else what follows the verb. A bare phrase is kept whole."""
    clause = re.split("[，,]", OPENING.sub("", sentence))[0]
    said, asked = set(clause) - FILLER, set(question) - FILLER
    if POLAR.search(question) and "还是" not in question:
        if re.search("可能|也许|或许", clause):
            return ""
        health = _health(clause) * _health(question)
        if len(clause) > 3 and (health or len(said & asked) >= 0.6 * len(asked) > 0):
            denied = bool(NEGATION.search(clause))
            return "是" if denied == (health < 0) else "否"
        return sentence
    if chosen := _alternative(clause, question):
        return chosen
    if re.search("几|多少", question) and len(clause) > 3 and (count := COUNT.search(clause)):
        return count[0]
    verb = VERB.search(clause, 1)
    if not verb or NEGATION.match(clause, verb.start() - 1):
        return sentence
    subject, rest = clause[: verb.start()], clause[verb.end() :]
    if set(subject) - FILLER <= asked:
        return rest
    return subject if rest and set(rest) - FILLER <= asked else sentence


def echoed_polarity(answer: str, question: str) -> str | None:
    """Yes or no, if a bare answer repeats or denies the words with which the question ends."""
    asked = question.rstrip("吗么？?。 ")
    parts = DENIED.fullmatch(answer.strip("。！ "))
    if not parts or not POLAR.search(question) or NEGATION.search(asked):
        return None
    denial, echo = parts.groups()
    if not echo:
        return "no" if denial and re.search("有|存在|包含|见", asked) else None
    if not asked.endswith(echo) or len(echo) < 2:
        return None
    if denial:
        return "no"
    # A noun alone, as "气胸" to "有气胸吗", asserts nothing.
    return "yes" if VERB.match(echo) or _health(echo) else None


def _alternative(clause: str, question: str) -> str | None:
    """The one of "A还是B" of which a clause says just what was asked."""
    if not (either := EITHER.search(question)):
        return None
    wanted = question.replace(either[0], "")
    for one, other in (either.groups(), either.groups()[::-1]):
        claim = re.sub(rf"比{re.escape(other)}|比较|[更较最]", "", clause.removeprefix(one))
        if clause.startswith(one) and claim and claim in wanted:
            return one
    return None


def _health(text: str) -> int:
    return bool(NORMAL.search(text)) - bool(ABNORMAL.search(text))
