"""vqaudit: a benchmark of vision-language models on medical questions."""
