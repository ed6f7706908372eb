"""Explainable norm entailment: systems that label a pair of norms and say why, and their scores."""
