"""Discover and compare two cultures' norms: align, extract, relate, review."""
