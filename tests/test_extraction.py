"""Finding the answer in a reply, against hand-read cases in invented words."""

import pytest

from vqaudit.records import Question
from vqaudit.scoring.extraction import extract


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (" Liver.", "Liver"),
        ("About 2.5 cm. It is round.", "About 2.5 cm"),
        ("E. coli", "E. coli"),
        ("T2*", "T2*"),
        ("on the left", "on the left"),
        ("tin can", "tin can"),
        ("a can of soup", "a can of soup"),
        ("Left lung, lower right", "Left lung, lower right"),
        ("左肺", "左肺"),
    ],
)
def test_a_bare_answer_is_kept_as_written(reply, answer):
    assert extract(reply, Question("What is it?")) == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("It is large. No, small.\n**Final Answer:** `left lung`\nThanks", "left lung"),
        ("Answer:\nspleen", "spleen"),
        ("**Final Answer**\nUlna", "Ulna"),
        ("1. Modality: CT\n2. Region: arm\n3. Finding: none\n4. Answer: ulna", "ulna"),
        ("Answer: rib\nOn reflection, no.\nAnswer: ulna", "ulna"),
        ("The bone is the ulna.\n\nFinal Answer:", "ulna"),
        ("The bone is the *ulna*.", "ulna"),
        ("<think>Answer: rib</think>The answer is ulna. It is thin.", "ulna"),
        ("Perhaps a rib.</think>\nUlna", "Ulna"),
        ("<unused94>thought\nA rib?<unused95>Ulna", "Ulna"),
        ("<think>The ulna, perhaps", ""),
        ("It is thin. <answer>ulna</answer>", "ulna"),
        (r"It is thin, so \boxed{\text{ulna}}", "ulna"),
        ('{"reason": "thin", "answer": "ulna"}', "ulna"),
        ("Ulna. The answer is based on its shape.", "Ulna"),
        ("The film shows a forearm. One shaft is thin.\n\nUlna", "Ulna"),
        ("The film shows a forearm. Therefore, the bone is the ulna.", "ulna"),
        ("- ulna\n- radius", "ulna, radius"),
        ("I see two bones:\n1. **Ulna**: thin\n2. **Radius**: thick\n3", "Ulna, Radius"),
        ("Let's look closely:\n1. The film shows an arm.\n2", ""),
        ("To determine the bone:\n1. **Shape**: thin\n2. **Site**: arm", ""),
    ],
)
def test_layout(reply, answer):
    assert extract(reply, Question("Which bone is broken?")) == answer


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("Is there a cyst?", "Yes, there is no doubt of it.", "Yes"),
        ("Is there a cyst?", "No. The ovary is clear.", "No"),
        ("Is there a cyst?", "No it isn't there", "No"),
        ("Is there a cyst?", "Yes, though it is hard to say how old.", "Yes"),
        ("Is there a cyst?", "Judging by this, I notice no cyst.", "no"),
        ("Is there a cyst?", "On this film, there is no trace of a cyst.", "no"),
        ("Is there a cyst?", "The ovary doesn't contain a cyst.", "no"),
        ("Is there a cyst?", "A small cyst is visible, with no bleeding.", "yes"),
        ("Is there a cyst?", "There is no bleeding, but there is a cyst.", "yes"),
        ("Is there a cyst?", "This is a pelvic scan. It shows a cyst.", "yes"),
        ("Is there a cyst?", "The ovary is round and dark. So, yes.", "yes"),
        ("Is there a cyst?", "There isn't.", "no"),
        ("Is there a cyst?", "The scan shows a pelvis.", ""),
        ("Is there a cyst on the left?", "There is no bleeding on the left.", ""),
        ("Is there a cyst on the left?", "There is no cyst on the right.", ""),
        ("Is the cyst on the left?", "The cyst is on the right.", "no"),
        ("Is this an MRI?", "This is a CT of the wrist.", "no"),
        ("Is the wrist abnormal?", "The wrist looks healthy.", "no"),
        ("Is the wrist healthy?", "The wrist is not abnormal.", "yes"),
        ("Is the wrist normal?", "The elbow is abnormal. The wrist is normal.", "yes"),
        ("Is the left wrist normal?", "The right wrist is normal.", ""),
        ("Is anything abnormal?", "The scan shows an abnormal wrist.", "yes"),
        ("Is the wrist normal?", "The wrist has a fracture.", "no"),
        ("Is the wrist normal?", "The wrist has no fracture.", ""),
        ("Is the wrist swollen or not?", "The wrist is swollen.", "yes"),
        ("Is there osteopenia?", "There is no clear sign of osteop", "no"),
        ("Is the patella absent?", "The patella is absent.", "yes"),
        ("Is there a cyst or a stone?", "There is no cyst or stone.", "no"),
        ("Can the cause be told from this?", "No, it cannot be determined.", "No"),
        ("图中有囊肿吗?", "不是，这是肝脏。", "不是"),
        ("图中有囊肿吗?", "这张图片里没有囊肿。", "否"),
        ("图中有囊肿吗?", "图中可见一个囊肿。", "是"),
        ("手腕正常吗?", "手腕存在异常。", "否"),
    ],
)
def test_yes_and_no(question, reply, answer):
    assert extract(reply, Question(question)) == answer


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot tell",
        "No idea",
        "I'm sorry, but I can't help with that.",
        "No, I can't tell from this film.",
        "Yes or no",
        "I must answer yes or no about the cyst",
        "No, wait, yes",
        "Yes. No.",
        "There may be a cyst.",
        "A cyst cannot be excluded.",
        "It is difficult to say whether there is a cyst.",
        "To determine whether there is a cyst, we need to look closely",
        "无法判断。",
        "",
    ],
)
def test_hedges_and_refusals_are_no_answer(reply):
    assert extract(reply, Question("Is there a cyst?")) == ""


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("Where is the cyst?", "The cyst lies in the left ovary, which is swollen.", "left ovary"),
        ("Where is the cyst?", "The cyst is in the pelvis in this image.", "pelvis"),
        ("Where is the cyst?", "The scan shows a left-sided cyst.", "left-sided"),
        ("Where is the cyst?", "The cyst in this scan is located in the", ""),
        ("Which bone is broken?", "On this X-ray, the ulna is broken.", "ulna"),
        ("Which bone is broken?", "The bone that is broken is the ulna.", "ulna"),
        ("Which bone is broken?", "Yes, it is the ulna.", "ulna"),
        ("Which bone is broken?", "The ulna is not broken.", ""),
        ("Which bone is broken?", "The broken bone is a large", ""),
        (
            "Which bones are seen?",
            "The film portrays the ulna, radius, and hand.",
            "ulna, radius, and hand",
        ),
        ("What does the duct empty into?", "The duct empties into the ileum.", "ileum"),
        ("Which joint is this?", "This is a CT scan of the knee.", "knee"),
        ("Which modality is this?", "This is a CT scan of the knee.", "CT scan"),
        ("Which modality is this?", "An ultrasound was used to make it.", "ultrasound"),
        ("Which view is this?", "It was taken in the lateral view.", "lateral view"),
        ("What disease is this?", "The image shows a close-up of a person's neck.", ""),
        (
            "What disease is this?",
            "There are several diseases, such as gout and flu.",
            "gout and flu",
        ),
        ("What disease is this?", "No disease is seen.", "No disease"),
        ("What is the sign called?", 'It is called the "sail" sign.', "sail"),
        ("How large is the cyst?", "The cyst is very large, as it fills the pelvis.", "large"),
        ("How many ribs are broken?", "In all, twenty-one ribs are broken.", "twenty-one"),
        ("How many ribs are broken?", "There are no broken ribs.", "0"),
        ("Why is the knee swollen?", "The knee is swollen because of gout.", "gout"),
        ("What is the role of this gland?", "This gland is the pineal.", ""),
        (
            "What is the role of this gland?",
            "It is a gland that makes melatonin.",
            "makes melatonin",
        ),
        ("How to treat this?", "This is gout. It is best treated with rest.", "rest"),
        ("How to treat this?", "You should consult a doctor.", ""),
        ("囊肿在哪里?", "囊肿位于左侧卵巢，边界清楚。", "左侧卵巢"),
        ("图中有几根肋骨?", "图中共有十二根肋骨。", "十二"),
        ("这是哪块骨头?", "它很细。答案：尺骨", "尺骨"),
    ],
)
def test_the_answer_phrase_of_a_sentence(question, reply, answer):
    assert extract(reply, Question(question)) == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("The ulna is longer than the radius.", "ulna"),
        ("The ulna is shorter than the radius.", "radius"),
        ("Compared with the ulna, the radius is longer.", "radius"),
        ("The longer bone is the radius, not the ulna.", "radius"),
        ("It is not the ulna.", ""),
        ("ulna or radius", ""),
        ("It could be the ulna or the radius.", ""),
        ("To decide between the ulna and the radius, we need to measure", ""),
    ],
)
def test_alternatives_in_the_question(reply, answer):
    assert extract(reply, Question("Which is longer, the ulna or the radius?")) == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("B", "radius"),
        ("The correct option is (b).", "radius"),
        ("B is correct.", "radius"),
        ("The shaft is thick.\nB", "radius"),
        ("The shaft is thick. It must be (B).", "radius"),
        ("The most likely site is:\nB. Radius.\n\nThe wrist took the whole of the fall.", "radius"),
        ("The best of these is:\nA. Ulna\nB. Radius\nEither can break in a fall.", ""),
        ("The most unlikely is:\nB. Radius\nThe wrist took none of the fall.", ""),
        ("The first is:\nA. Ulna\nThat bone looks whole.", ""),
        ("A. radius", ""),
        ("A, B", ""),
        ("It is A or B", ""),
        ("It is not (A).", ""),
    ],
)
def test_option_letters(reply, answer):
    assert extract(reply, Question("Which?", options=("ulna", "radius", "rib"))) == answer


@pytest.mark.parametrize("piece", ["the ", "*a", " ", "in the scan, ", "1 ", "large, ", "<think>"])
def test_a_reply_stuck_in_a_loop_is_read_to_its_end(piece):
    reply = "The bone is " + piece * 20_000 + "</think>\nAnswer: ulna"
    assert extract(reply, Question("Which bone is broken?")) == "ulna"


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        (
            "How much pain will it cause?",
            "The scan is expected to bring little discomfort.",
            "little discomfort",
        ),
        ("What disease is seen?", "The film shows erosions, which are suggestive of gout.", "gout"),
        ("Where is the pin?", "A pin in the left heel is visible in the picture.", "left heel"),
        ("What lies behind the knee?", "The scan shows a cyst situated behind the knee.", "cyst"),
        ("Where is the pin?", "The pin is located on the outer edge of the an", "outer edge"),
        ("What is the sequence?", "The sequence in this scan is a small, hazy,", ""),
        ("Which plane is it?", "The scan was taken in the plane of a knee, which is a", ""),
    ],
)
def test_a_phrase_is_told_from_its_setting_and_from_a_stump(question, reply, answer):
    assert extract(reply, Question(question)) == answer


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("What is the pale spot on the heel?", "The pale spot on the heel in", ""),
        ("What is the pale spot on the heel?", "The picture of a swollen foot, which", ""),
        ("What is the pale spot on the heel?", "The pale spot on the heel is desc", ""),
        ("What lies by the metatarsal?", "It is located by the metat", ""),
        ("What defect is seen?", "There is a defect in the shape of", ""),
        ("What is the mass?", "The mass is a small, hazy, and blurred sp", ""),
        ("Which plane is it?", "It was made in a plane that is pointing toward the", ""),
        ("What is seen?", "The film shows a bunion and a t", "bunion"),
        # These have no full stop either, but are whole.
        ("Where is the leftmost pin?", "The leftmost pin is on the left", "left"),
        ("Where is the pin?", "in the outer edge of the heel", "in the outer edge of the heel"),
        ("Which plane is it?", "It is in a plane that is roughly axial", "roughly axial"),
        ("What shape is the cyst?", "The cyst is a small, oval", "small, oval"),
    ],
)
def test_a_reply_that_breaks_off(question, reply, answer):
    assert extract(reply, Question(question)) == answer


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("What is under the patella?", "The patella is under the skin.", ""),
        ("What is under the patella?", "A cyst is under the patella.", "cyst"),
        ("Which artery is blocked?", "The film shows a small, gray neck.", ""),
        ("Which sequence is it?", "It is a close-up view of the knee.", ""),
        ("How to treat this?", "It is important to address the root of the trouble.", ""),
        ("How to treat this?", "You should seek help. It is treated with ice.", "ice"),
        ("How big is the cyst?", "The cyst is tiny and tiny.", "tiny"),
        ("What is the pathology?", "It is a pale joint, consistent with gout.", "gout"),
        ("Which bone is broken?", "It is worth noting that the ulna is broken.", "ulna"),
    ],
)
def test_words_beside_the_question_are_no_answer(question, reply, answer):
    assert extract(reply, Question(question)) == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("We see the thymus, which is part of that system.", "thymus"),
        ("We see the larynx, which is not part of that system.", ""),
        ("We see the neck, which contains the thymus and other organs.", "thymus"),
    ],
)
def test_the_members_of_a_system(reply, answer):
    assert extract(reply, Question("Which organs belong to the immune system?")) == answer


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("Is there a cyst?", "The film is negative for a cyst.", "no"),
        ("Is there a cyst?", "A cyst is ruled out.", "no"),
        ("Is there a cyst?", "A cyst is unlikely.", "no"),
        ("Is there a cyst?", "The cyst has resolved.", "no"),
        ("Has the cyst resolved?", "The cyst has resolved.", "yes"),
        ("Has the cyst resolved?", "The cyst has not resolved.", ""),
        ("Is there a cyst?", "The cyst has not resolved.", ""),
        ("Is there a cyst?", "The cyst has partly resolved.", ""),
        ("Is there a cyst?", "I doubt there is a cyst.", ""),
        ("Is there a cyst?", "An MRI is needed to confirm a cyst.", ""),
        ("Is there a cyst?", "A cyst is a sac of fluid.", ""),
        ("Is there a cyst?", "There is no change in the cyst.", ""),
        ("Is there a cyst?", "There is no growth of the cyst.", ""),
        ("Is there a cyst?", "The cyst is not small.", ""),
        ("Is there a cyst?", "There is no doubt that there is a cyst.", "yes"),
        ("Is there a cyst?", "There is no sonographic evidence of a cyst.", "no"),
        ("Is there a cyst?", "There is no evidence to suggest a cyst.", "no"),
        ("Is there a cyst?", "A cyst is not detected in the ovary.", "no"),
        ("Is there a cyst?", "A cyst is not readily identifiable.", "no"),
        ("Is there a cyst?", "A cyst is not visible in this axial slice.", "no"),
        ("Is there a cyst?", "There is no shadow that would suggest a cyst.", "no"),
        ("Is there a rib?", "Ribs lie in the chest, not the arm, so they are not seen.", "no"),
        ("Is the ovary enlarged?", "The ovary is enlarged, not normal.", "yes"),
    ],
)
def test_what_a_negation_denies(question, reply, answer):
    assert extract(reply, Question(question)) == answer


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("Is the ulna longer than the rib?", "The rib is longer than the ulna.", "no"),
        ("Is the ulna longer than the rib?", "The rib is shorter than the ulna.", "yes"),
        ("Is the ulna longer than the rib?", "The ulna is shorter than the rib.", "no"),
        ("Is the ulna longer than the rib?", "The ulna is not longer than the rib.", "no"),
        ("Is the ulna longer than the rib?", "The rib is not longer than the ulna.", ""),
        ("Is the ulna more dense than the rib?", "The rib is less dense than the ulna.", "yes"),
        ("Is the left rib above the right rib?", "The right rib is above the left rib.", "no"),
        ("Is the pin above the knee?", "The knee is below the pin.", "yes"),
        ("Is the metal pin above the knee?", "The knee is above the pin and metal plate.", "no"),
        ("Is this an MRI?", "This is a CT rather than an MRI.", "no"),
        ("Is this a cyst?", "This is a stone instead of a cyst.", "no"),
        ("Is this a cyst?", "This is a cyst rather than a stone.", "yes"),
        ("Are both knees affected?", "Only the left knee is affected.", "no"),
        ("Are both knees normal?", "The left knee is normal.", ""),
        ("Are both knees normal?", "The left knee is abnormal.", "no"),
        ("Are both knees affected?", "Both knees are affected.", "yes"),
    ],
)
def test_order_and_contrast(question, reply, answer):
    assert extract(reply, Question(question)) == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("B is wrong. C is right.", "no fracture"),
        ("A is wrong; B is correct.", "radius"),
        ("B is incorrect.", ""),
        ("B. Radius - incorrect", ""),
        ("The radius is ruled out.", ""),
        ("B\nC", ""),
        ("Answer: B\nC", ""),
        ("B. Radius\nA. This one is intact.", "radius"),
        ("Answer: B because the ulna is not broken.", "radius"),
        ("I choose B.", "radius"),
        ("选B", "radius"),
        ("There is no fracture.", "There is no fracture"),
        ("It is the radius, not the ulna.", "It is the radius"),
    ],
)
def test_an_option_that_is_set_aside_is_not_chosen(reply, answer):
    assert extract(reply, Question("Which?", options=("ulna", "radius", "no fracture"))) == answer


def test_the_option_called_right_does_not_answer_which_is_false():
    question = Question("Which is false?", options=("ulna", "radius"))
    assert extract("B is false. A is true.", question) == ""


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("Is there a cyst?", "Yes, or maybe no.", ""),
        ("Is there a cyst?", "Yes... actually, no.", ""),
        ("Is there a cyst?", "Yes. Actually no, there is not.", ""),
        ("Is there a cyst?", "Yes, it could be. I am not sure.", ""),
        ("Is there a cyst?", "No. I'm not sure.", ""),
        ("Is there a cyst?", "Yes. I am not sure of the cause. However, consult a doctor.", "Yes"),
        ("Is there a cyst?", "Yes, but no bleeding is seen.", "Yes"),
        ("Is there a cyst?", "Yes. No bleeding is seen.", "Yes"),
        ("Does rest help?", "Maybe", "Maybe"),
        ("How many ribs?", "Maybe 2", ""),
        ("Which bone?", "Rib. Or ulna.", ""),
        ("Which bone?", "Rib? Ulna?", ""),
        ("Which is longer, ulna or rib?", "Ulna is wrong", ""),
    ],
)
def test_second_thoughts_undo_an_answer_and_caveats_do_not(question, reply, answer):
    assert extract(reply, Question(question)) == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Ulna\nRadius\nRib", "Ulna, Radius, Rib"),
        ("Answer:\nUlna\nRadius\n\nBoth are seen in the film.", "Ulna, Radius"),
        ("Answer:\n- Ulna\n- Radius", "Ulna, Radius"),
        ("Ulna\nUlna", "Ulna"),
        ("Ulna\nConfidence: high", "Ulna"),
        ("Ulna\nIt is thin.", "Ulna"),
        ("Ulna\n\nThe image", "Ulna"),
    ],
)
def test_short_lines_are_a_list(reply, answer):
    assert extract(reply, Question("Which bones are broken?")) == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [("尺骨更长", "尺骨"), ("肋骨比尺骨长", "肋骨"), ("尺骨更短", "尺骨更短"), ("可能是尺骨", "")],
)
def test_alternatives_in_chinese(reply, answer):
    assert extract(reply, Question("哪个更长，尺骨还是肋骨?")) == answer
