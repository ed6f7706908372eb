"""Scores of predicted labels and explanations."""
