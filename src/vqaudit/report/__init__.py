"""The report's tables, figures and variables. They read `results/` and compute no statistic."""
