"""Conditions: named ways of turning items into requests."""
