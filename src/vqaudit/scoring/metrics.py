"""The metrics' names and titles. The report needs these, and not the code that marks."""

# Computed only for the data sets that ask for them, or on request.
TEXT_METRICS = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rouge_l": "ROUGE-L", "meteor": "METEOR"}
CASE_CRITERIA = {
    "judge_key_points": "Key points",
    "judge_inference": "Inference",
    "judge_evidence": "Evidence",
    "judge_overall": "Overall",
}
METRICS = {
    "accuracy": "Accuracy",
    "closed_accuracy": "Closed accuracy",
    "closed_accuracy_recall": "Closed accuracy by recall",
    "open_accuracy": "Open accuracy",
    "exact_match": "Exact match",
    "token_f1": "Token F1",
    "token_recall": "Token recall",
    "open_f1": "Open F1",
    "open_precision": "Open precision",
    "open_recall": "Open recall",
    "normalised_f1": "Normalised F1",
    "bleu": "BLEU",
    **TEXT_METRICS,
    "vqa_accuracy": "VQA accuracy",
    "bertscore": "BERTScore",
    "judge_accuracy": "Judge accuracy",
    "top_3": "Among the first three",
    "top_10": "Among the first ten",
    "copies_last": "Repeats the last example",
    "copies_wrong_last": "Repeats it where it is wrong",
    "ratescore": "RaTEScore",
    "concept_precision": "Concept precision",
    "concept_recall": "Concept recall",
    "concept_f1": "Concept F1",
    **CASE_CRITERIA,
    "rubric_score": "Rubric score",
}
CORPUS_BLEU = {"corpus_bleu": "Corpus BLEU", "corpus_bleu1": "Corpus BLEU-1"}
# No item has these: they are computed over a whole run, from the counts in its rows.
CORPUS_METRICS = {
    **CORPUS_BLEU,
    "macro_f1": "Macro-F1",
    "corpus_rubric_score": "Rubric score, clipped once",
}
