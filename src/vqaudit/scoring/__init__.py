"""Scoring: answers in, one row of scores an item out."""
