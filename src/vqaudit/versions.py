"""Version numbers, raised by hand when a change in the code can change a result.

DVC reads them as parameters, so raising one reruns the stages that it governs and a refactoring
reruns none. `vqaudit verify` catches a change that should have raised one.
"""

DATA_CHECK = 1
PIXELS = 2
PROMPTS = 1
ENGINE = 1
JUDGE = 2
BERTSCORE = 1
CONTROLS = 1
OVERLAP = 1
IMPORTS = 1
SCORES = 2
GRADING = 1
CONCEPTS = 1
RATESCORE = 1
EXPERIMENTS = 1
ERRORS = 1
AUDITS = 1
COST = 1
TUNING = 1
PROTOCOLS = {
    "standard": 2,
    "plain": 1,
    "vqa": 1,
    "reference-study": 1,
    "medevalkit": 1,
    "lmms-eval": 1,
}
