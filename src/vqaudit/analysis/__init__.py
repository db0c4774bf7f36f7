"""Aggregates of score rows, in the shape of the JSON that commands print and studies pin."""
